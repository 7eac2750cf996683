#include "targets.h"

#include "base/array.h"
#include "command.h"
#include "io/draft.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Traces are told by their content, so the first four differ only in their seeds. */
static const struct {
    const char *name;
    void (*run)(struct rtl_span bytes);
} targets[] = {
    {"json", fuzz_trace},          {"protobuf", fuzz_trace},        {"csv", fuzz_trace},
    {"pickle", fuzz_trace},        {"cells", fuzz_cells},           {"spool", fuzz_spool},
    {"jobs", fuzz_jobs},           {"expression", fuzz_expression}, {"pages", fuzz_pages},
    {"counters", fuzz_counters},   {"listing", fuzz_listing},       {"rows", fuzz_rows},
    {"questions", fuzz_questions}, {"members", fuzz_members},       {"chiplets", fuzz_chiplets},
    {"triggers", fuzz_triggers}};

static struct rtl_draft folder;

static void remove_folder(void)
{
    rtl_draft_discard(&folder);
}

const char *fuzz_file(const char *name, struct rtl_span bytes)
{
    static char path[PATH_MAX];
    struct rtl_error err;
    snprintf(path, sizeof path, "%s/fuzz", rtl_temporary_folder());
    if (!folder.temporary &&
        !(rtl_draft_begin_folder(&folder, path, &err) && atexit(remove_folder) == 0))
        abort();
    snprintf(path, sizeof path, "%s/%s", folder.temporary, name);
    unlink(path);
    FILE *file = bytes.data ? fopen(path, "we") : NULL;
    if (bytes.data &&
        (!file || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0))
        abort();
    return path;
}

const char *fuzz_database(struct rtl_span name)
{
    static const char *const names[] = {"made", "converted", "rocpd", "operators"};
    static char path[PATH_MAX];
    const char *databases = getenv("RTL_FUZZ_DATABASES");
    if (!databases)
        abort();
    for (size_t i = 0; i < RTL_COUNT(names); i++)
        if (rtl_span_is(name, names[i])) {
            snprintf(path, sizeof path, "%s/%s.db", databases, names[i]);
            return path;
        }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("RTL_FUZZ_TARGET");
    cli_is_quiet = true;
    for (size_t i = 0; name && i < RTL_COUNT(targets); i++)
        if (strcmp(name, targets[i].name) == 0) {
            targets[i].run((struct rtl_span){size ? (const char *)data : "", size});
            return 0;
        }
    fputs("RTL_FUZZ_TARGET names no target\n", stderr);
    abort();
}
