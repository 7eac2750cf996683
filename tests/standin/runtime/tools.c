/* Finds the tools and calls them, as each release does. */
#include "runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TOOLS = 16, MAX_LIBRARIES = 256 };

static struct tool {
    void *library;
    uint64_t order;
} tools[MAX_TOOLS];
static size_t tool_count;

/* Keeps the list in order. A library that is found twice keeps its first place. */
static void add_tool(void *library, uint64_t order)
{
    for (size_t i = 0; i < tool_count; i++)
        if (tools[i].library == library) {
            dlclose(library);
            return;
        }
    if (tool_count == MAX_TOOLS)
        violation("too many tools");
    size_t at = tool_count++;
    for (; at > 0 && tools[at - 1].order > order; at--)
        tools[at] = tools[at - 1];
    tools[at] = (struct tool){library, order};
}

/* Names are split on spaces alone. Double quotes and the backslash protect one. */
static const char *take_name(const char *text, char name[PATH_MAX])
{
    size_t length = 0;
    for (bool quoted = false; *text && (quoted || *text != ' '); text++) {
        if (*text == '"') {
            quoted = !quoted;
            continue;
        }
        if (*text == '\\' && text[1])
            text++;
        if (length < PATH_MAX - 1)
            name[length++] = *text;
    }
    name[length] = '\0';
    return *text ? text + 1 : text;
}

static void add_listed_tools(void)
{
    char name[PATH_MAX];
    for (const char *rest = getenv("HSA_TOOLS_LIB"); rest && *rest;) {
        rest = take_name(rest, name);
        void *library = *name ? dlopen(name, RTLD_LAZY) : NULL;
        if (library)
            add_tool(library, 0);
    }
}

struct library_names {
    const char *names[MAX_LIBRARIES];
    size_t count;
};

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    struct library_names *found = data;
    bool is_main_program = !*library->dlpi_name;
    if (!is_main_program && found->count < MAX_LIBRARIES)
        found->names[found->count++] = library->dlpi_name;
    return 0;
}

static void add_tools_with_a_priority(void)
{
    struct library_names loaded = {0};
    dl_iterate_phdr(note_library, &loaded);
    for (size_t i = 0; i < loaded.count; i++) {
        void *library = dlopen(loaded.names[i], RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        const uint32_t *priority = dlsym(library, "HSA_AMD_TOOL_PRIORITY");
        if (priority)
            add_tool(library, (uint64_t)*priority + 1);
        else
            dlclose(library);
    }
}

static bool is_true(const char *variable)
{
    static const char *const falsehoods[] = {"0", "off", "false", "no", "n", "f"};
    const char *text = getenv(variable);
    for (size_t i = 0; text && i < COUNT(falsehoods); i++)
        if (strcasecmp(text, falsehoods[i]) == 0)
            return false;
    return text != NULL;
}

static uint32_t register_version(void)
{
    return 1;
}

static bool register_takes_over(void)
{
    if (!release_from(700) || is_true("HSA_TOOLS_DISABLE_REGISTER"))
        return false;
    void *root = tables_root();
    uint64_t id = 0;
    int status =
        rocprofiler_register_library_api_table("hsa", register_version, 10000, &root, 1, &id);
    return status == REGISTER_SUCCESS && !is_true("HSA_TOOLS_ROCPROFILER_V1_TOOLS");
}

void tools_load(void)
{
    if (register_takes_over())
        return;
    add_listed_tools();
    add_tools_with_a_priority();
    for (size_t i = 0; i < tool_count; i++) {
        on_load_fn *on_load = dlsym(tools[i].library, "OnLoad");
        if (on_load && !on_load(tables_root(), tables_root()->major, 0, NULL))
            violation("a tool's OnLoad returned false, after which 5.2 calls a closed library");
    }
}

void tools_unload(void)
{
    for (size_t i = tool_count; i-- > 0;) {
        void (*on_unload)(void) = dlsym(tools[i].library, "OnUnload");
        if (on_unload)
            on_unload();
    }
}

void tools_close(void)
{
    while (tool_count)
        dlclose(tools[--tool_count].library);
}
