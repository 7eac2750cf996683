/* Finds AMD's aqlprofile library for a command, without loading it. */
#include "launch/aqlprofile.h"

#include "base/array.h"
#include "base/span.h"
#include "spool/counters.h"
#include "spool/settings.h"

#include <gelf.h>
#include <glob.h>

#define VARIABLE "RTL_AQLPROFILE"

enum { MOST_WORDS = 32 };

struct search {
    char *path;
    bool saw_old; /* one from before ROCm 6.2 */
};

/* Calls `visit` on each text of one kind in an ELF file, until it returns true. */
static bool any_text(const char *path, Elf64_Word section_type,
                     bool (*visit)(struct search *, const char *text, const char *path),
                     struct search *search)
{
    struct stat file;
    const int fd =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool found = false;
    for (Elf_Scn *section = NULL; elf && !found && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == section_type
                             ? elf_getdata(section, NULL)
                             : NULL;
        GElf_Sym symbol;
        GElf_Dyn entry;
        for (int i = 0; data && !found; i++) {
            const bool is_symbol = section_type == SHT_DYNSYM;
            if (is_symbol ? !gelf_getsym(data, i, &symbol) : !gelf_getdyn(data, i, &entry))
                break;
            const char *text =
                is_symbol || entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH
                    ? elf_strptr(elf, header.sh_link, is_symbol ? symbol.st_name : entry.d_un.d_val)
                    : NULL;
            found = text && visit(search, text, path);
        }
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return found;
}

static bool is_second_interface(struct search *search, const char *symbol, const char *path)
{
    (void)path;
    search->saw_old = true;
    return strcmp(symbol, "aqlprofile_pmc_create_packets") == 0;
}

static bool try_file(struct search *search, const char *path)
{
    return realpath(path, search->path) && any_text(path, SHT_DYNSYM, is_second_interface, search);
}

/* `below` may have wildcards. The last match is likely the newest. */
static bool try_folder(struct search *search, struct rtl_span folder, const char *below)
{
    char pattern[PATH_MAX];
    glob_t files;
    bool found = false;
    snprintf(pattern, sizeof pattern, "%.*s%s/" SPOOL_AQLPROFILE "*", (int)folder.size, folder.data,
             below);
    if (!folder.size || glob(pattern, GLOB_BRACE, NULL, &files) != 0)
        return false;
    for (size_t i = files.gl_pathc; i-- && !found;)
        found = try_file(search, files.gl_pathv[i]);
    globfree(&files);
    return found;
}

static struct rtl_span folder_of(const char *path)
{
    return (struct rtl_span){path, (size_t)(basename(path) - path)};
}

/* Folders with colons between them. `program` is what $ORIGIN refers to. */
static bool try_list(struct search *search, const char *list, const char *program)
{
    for (size_t size; list && (size = strcspn(list += strspn(list, ":"), ":")); list += size) {
        const struct rtl_span folder = {list, size};
        char below[PATH_MAX];
        snprintf(below, sizeof below, "%.*s", (int)size, list);
        if (rtl_span_starts(folder, "$ORIGIN")
                ? try_folder(search, folder_of(program), below + strlen("$ORIGIN"))
                : try_folder(search, folder, ""))
            return true;
    }
    return false;
}

/* Where a program's loader would look, and where Python's packages have their ROCm. */
static bool try_program(struct search *search, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) &&
           (try_folder(search, folder_of(real), ".") ||
            any_text(real, SHT_DYNAMIC, try_list, search) ||
            (strstr(basename(path), "python") &&
             try_folder(search, folder_of(path),
                        "../{,local/}lib/python3*/*-packages/{torch,_rocm_sdk_core}/lib")));
}

static bool try_word(struct search *search, struct rtl_span word)
{
    char path[PATH_MAX];
    const bool has_folder = memchr(word.data, '/', word.size);
    for (const char *at = has_folder ? "" : getenv("PATH"); at;
         at = strchr(at, ':'), at += at != NULL) {
        snprintf(path, sizeof path, "%.*s%s%.*s", (int)strcspn(at, ":"), at, has_folder ? "" : "/",
                 (int)word.size, word.data);
        if (access(path, has_folder ? R_OK : X_OK) == 0)
            return try_program(search, path);
    }
    return false;
}

/* The program may come after a launcher, or inside a shell's command. */
static bool try_command(struct search *search, char *const *command)
{
    static const char between[] = " \t\n;&|()'\"=";
    for (size_t tried = 0; *command; command++) {
        if (try_word(search, rtl_span_of(*command)))
            return true;
        size_t size;
        for (const char *at = strpbrk(*command, between) ? *command : "";
             (size = strcspn(at += strspn(at, between), between)) && tried++ < MOST_WORDS;
             at += size)
            if (try_word(search, (struct rtl_span){at, size}))
                return true;
    }
    return try_word(search, rtl_span_of("python3"));
}

bool aqlprofile_find(const char *root, char *const *command, char path[PATH_MAX],
                     struct rtl_error *err)
{
    const char *const roots[] = {spool_variable("ROCM_PATH"), "/opt/rocm", "/opt/rocm-*", "/usr"};
    const char *named = spool_variable(VARIABLE), *libraries = "/{lib,lib64,lib/x86_64-linux-gnu}";
    struct search search = {.path = path};
    if (named)
        return try_file(&search, named) ||
               rtl_fail(err, VARIABLE ": %s is no aqlprofile of ROCm 6.2 or later", named);
    bool found = (root && try_folder(&search, rtl_span_of(root), libraries)) ||
                 try_list(&search, getenv("LD_LIBRARY_PATH"), "") || try_command(&search, command);
    for (size_t i = 0; !found && i < RTL_COUNT(roots); i++)
        found = roots[i] && try_folder(&search, rtl_span_of(roots[i]), libraries);
    return found || rtl_fail(err, "%s; install ROCm's package hsa-amd-aqlprofile, or set " VARIABLE,
                             search.saw_old ? "this " SPOOL_AQLPROFILE " is older than ROCm 6.2"
                                            : SPOOL_AQLPROFILE " was not found");
}
