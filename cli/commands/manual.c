/* rtl manual: writes the man pages and the shells' completions. The build runs it. */
#include "manual/manual.h"

#include "io/draft.h"

#include <limits.h>
#include <string.h>

static FILE *begin(const char *root, const char *folder, const char *name, struct rtl_error *err)
{
    char path[PATH_MAX];
    const int size = snprintf(path, sizeof path, "%.3000s/%s", root, folder);
    if (!rtl_make_folder(path, err))
        return NULL;
    snprintf(path + size, sizeof path - (size_t)size, "/%s", name);
    FILE *file = fopen(path, "we");
    if (!file)
        rtl_error_set_errno(err, "%s: cannot write", path);
    return file;
}

static bool end(FILE *file, struct rtl_error *err)
{
    return fclose(file) == 0 || rtl_fail_errno(err, "cannot write the manual");
}

static bool write_page(const char *root, const struct cli_command *command, struct rtl_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "rtl%s%s.1", command ? "-" : "", command ? command->name : "");
    for (char *blank = name; (blank = strchr(blank, ' '));)
        *blank = '-';
    FILE *file = begin(root, "man/man1", name, err);
    return file && (manual_print_page(file, command), end(file, err));
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    struct cli_command each;
    const char *root = call->operands[0];
    bool ok = write_page(root, NULL, err);
    for (size_t i = 0; ok && cli_command_at(i, &each); i++)
        ok = each.internal || write_page(root, &each, err);
    FILE *file = ok ? begin(root, "bash-completion/completions", "rtl", err) : NULL;
    ok = file && (manual_print_bash(file), end(file, err));
    file = ok ? begin(root, "zsh/vendor-completions", "_rtl", err) : NULL;
    return file && (manual_print_zsh(file), end(file, err)) ? CLI_DONE : CLI_FAILED;
}

const struct cli_command cli_manual = {
    .name = "manual",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .internal = true,
    .help = "write the man pages and completions, as they lie under share/",
    .run = run,
};
