/* The symbols and lines of programs and libraries, read from their files with libdw. */
#include "collector/sites/modules.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of a function, or of a unit of debug information. */
struct range {
    uint64_t start, end;
    union {
        const char *symbol;
        Dwarf_Off unit;
    };
};

struct ranges {
    struct range *items;
    size_t count, capacity;
};

/* libdw's own searches read every symbol each time, and need a table that clang leaves out. */
struct module {
    Dwfl *session;
    Dwarf *dwarf;
    Dwarf_Addr dwarf_bias;
    struct ranges functions, units;
    bool has_interpreter;
};

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct range *)left)->start, ((const struct range *)right)->start);
}

static const struct range *range_at(const struct ranges *ranges, uint64_t address)
{
    size_t begun = 0;
    for (size_t end = ranges->count; begun < end;) {
        const size_t middle = begun + (end - begun) / 2;
        if (ranges->items[middle].start <= address)
            begun = middle + 1;
        else
            end = middle;
    }
    return begun && address < ranges->items[begun - 1].end ? &ranges->items[begun - 1] : NULL;
}

static void list_functions(struct module *module, Dwfl_Module *file)
{
    for (int i = 1, count = dwfl_module_getsymtab(file); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(file, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_shndx ||
            !symbol.st_size)
            continue;
        module->has_interpreter |= strcmp(name, "_PyEval_EvalFrameDefault") == 0;
        if (!RTL_PUSH(&module->functions, (struct range){start, start + symbol.st_size, {name}}))
            break;
    }
    RTL_SORT(&module->functions, by_start);
}

static void list_units(struct module *module)
{
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; module->dwarf && dwarf_get_units(module->dwarf, unit, &unit, NULL,
                                                                 NULL, &die, NULL) == 0;) {
        Dwarf_Addr base, start, end;
        /* The linker moves what it has thrown out to 0. */
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
            if (start && start < end &&
                !RTL_PUSH(&module->units,
                          (struct range){start, end, .unit = dwarf_dieoffset(&die)}))
                break;
    }
    RTL_SORT(&module->units, by_start);
}

static void close_module(struct module *module)
{
    if (!module)
        return;
    dwfl_end(module->session);
    free(module->functions.items);
    free(module->units.items);
    free(module);
}

static struct module *read_module(const char *path, struct rtl_span build_id)
{
    /* The standard search for debug files may ask a server, and so tell it what is being run. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    struct stat status;
    struct module *module =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? calloc(1, sizeof *module) : NULL;
    const int fd = module && (module->session = dwfl_begin(&callbacks))
                       ? open(path, O_RDONLY | O_CLOEXEC)
                       : -1;
    Dwfl_Module *file = fd >= 0 ? dwfl_report_elf(module->session, path, path, fd, 0, true) : NULL;
    if (!file && fd >= 0)
        close(fd);
    const unsigned char *id = NULL;
    GElf_Addr place;
    if (!file || dwfl_report_end(module->session, NULL, NULL) != 0 ||
        !dwfl_module_getelf(file, &place) ||
        (build_id.size && (dwfl_module_build_id(file, &id, &place) < (int)build_id.size ||
                           memcmp(id, build_id.data, build_id.size) != 0))) {
        close_module(module);
        return NULL;
    }
    list_functions(module, file);
    module->dwarf = dwfl_module_getdwarf(file, &module->dwarf_bias);
    list_units(module);
    return module;
}

struct module *modules_open(struct modules *modules, const char *path, struct rtl_span build_id)
{
    char key[PATH_MAX + UCHAR_MAX];
    const size_t size = strnlen(path, PATH_MAX - 1), known = rtl_strtab_limit(&modules->keys);
    rtl_str number;
    memcpy(key, path, size);
    key[size] = '\0';
    memcpy(key + size + 1, build_id.data, build_id.size);
    if (!RTL_EXTEND(&modules->all, known + 1) ||
        !rtl_strtab_intern(&modules->keys, key, size + 1 + build_id.size, &number))
        return NULL;
    if (number == known)
        modules->all.items[number] = read_module(path, build_id);
    return modules->all.items[number];
}

void modules_close(struct modules *modules)
{
    for (size_t i = 0; i < modules->all.count; i++)
        close_module(modules->all.items[i]);
    free(modules->all.items);
    rtl_strtab_free(&modules->keys);
}

uint64_t module_offset_in_function(const struct module *module, uint64_t address)
{
    const struct range *function = range_at(&module->functions, address);
    return function ? address - function->start : 0;
}

bool module_has_interpreter(const struct module *module)
{
    return module->has_interpreter;
}

struct inlining {
    Dwarf_Addr address;
    Dwarf_Die functions[MOST_INLINED]; /* from the outermost */
    size_t count;
};

/* A function's code need not lie in that of what declares it: a namespace, or a lambda's function.
 */
static bool find_inlined(struct inlining *inlining, Dwarf_Die *parent, int depth_left)
{
    Dwarf_Die die;
    for (bool more = depth_left && dwarf_child(parent, &die) == 0; more;
         more = dwarf_siblingof(&die, &die) == 0) {
        const int tag = dwarf_tag(&die);
        const bool holds = dwarf_haspc(&die, inlining->address) > 0;
        if (holds && tag == DW_TAG_inlined_subroutine && inlining->count + 1 < MOST_INLINED)
            inlining->functions[inlining->count++] = die;
        if ((tag != DW_TAG_inlined_subroutine || holds) &&
            (find_inlined(inlining, &die, depth_left - 1) || holds))
            return true;
    }
    return false;
}

static const char *symbol_of(Dwarf_Die *function)
{
    Dwarf_Attribute name;
    return dwarf_attr_integrate(function, DW_AT_linkage_name, &name) ? dwarf_formstring(&name)
                                                                     : dwarf_diename(function);
}

static struct source_place caller_of(Dwarf_Die *unit, Dwarf_Die *function)
{
    Dwarf_Attribute value;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    dwarf_formudata(dwarf_attr(function, DW_AT_call_line, &value), &line);
    const bool has_file =
        dwarf_formudata(dwarf_attr(function, DW_AT_call_file, &value), &file) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0;
    return (struct source_place){NULL, has_file ? dwarf_filesrc(files, file, NULL, NULL) : NULL,
                                 (int)line};
}

size_t module_look_up(struct module *module, uint64_t address,
                      struct source_place places[MOST_INLINED])
{
    enum { MOST_DEPTH = 100 };
    struct inlining inlining = {.address = address - module->dwarf_bias};
    const struct range *function = range_at(&module->functions, address),
                       *in_unit = range_at(&module->units, inlining.address);
    Dwarf_Die unit;
    size_t count = 0;
    places[0] = (struct source_place){0};
    if (in_unit && dwarf_offdie(module->dwarf, in_unit->unit, &unit)) {
        Dwarf_Line *line = dwarf_getsrc_die(&unit, inlining.address);
        if (line && dwarf_lineno(line, &places->line) == 0)
            places->file = dwarf_linesrc(line, NULL, NULL);
        find_inlined(&inlining, &unit, MOST_DEPTH);
    }
    while (inlining.count) {
        Dwarf_Die *inlined = &inlining.functions[--inlining.count];
        places[count++].symbol = symbol_of(inlined);
        places[count] = caller_of(&unit, inlined);
    }
    places[count++].symbol = function ? function->symbol : NULL;
    return count;
}
