/* The text of a code object's instructions. LLVM aborts at will, which must not cost the trace. */
#include "collector/sampling/disassembler.h"

#include "base/array.h"
#include "collector/sampling/comgr.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_SECONDS = 60, LONGEST_INSTRUCTION = 32 };

/* In the order of trying. One that begins with a slash is a pattern, from the runtime's folder. */
static const struct tool {
    const char *name;
    bool is_library;
} tools[] = {{"/libamd_comgr.so.?", true},          {"libamd_comgr.so.3", true},
             {"libamd_comgr.so.2", true},           {"/llvm/bin/llvm-objdump", false},
             {"/../llvm*/bin/llvm-objdump", false}, {"llvm-objdump", false}};

bool disassembly_parse_line(const char *line, uint64_t *address, struct rtl_span *text)
{
    const char *comment = strstr(line, "// ");
    char *end;
    if (*line != '\t' || !comment)
        return false;
    *address = strtoull(comment + strlen("// "), &end, 16);
    *text = rtl_span_trim(rtl_span_between(line, comment));
    /* It lists what it cannot decode as data. */
    return *end == ':' && text->size && *text->data != '.' && *text->data != '<';
}

static _Noreturn void run_tool(const struct tool *tool, const char *name,
                               const struct disassembly *request, int to_fd)
{
    char cpu[128], start[48], stop[48];
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(LIMIT_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(to_fd, STDOUT_FILENO);
    dup2(to_fd, STDERR_FILENO);
    if (tool->is_library)
        _exit(!comgr_list(name, request, to_fd));
    snprintf(cpu, sizeof cpu, "--mcpu=%s", request->architecture);
    snprintf(start, sizeof start, "--start-address=%" PRIu64, request->addresses[0]);
    snprintf(stop, sizeof stop, "--stop-address=%" PRIu64,
             request->addresses[request->count - 1] + LONGEST_INSTRUCTION);
    execlp(name, name, "--disassemble", cpu, start, stop, request->path, NULL);
    _exit(1);
}

/* An LLVM that is older than the GPU only warns, first, and would go on to list nonsense. */
static bool read_listing(FILE *listing, const struct disassembly *request)
{
    char *line = NULL;
    size_t room = 0;
    bool has_any = false;
    while (getline(&line, &room, listing) > 0 && !strstr(line, "not a recognized processor")) {
        uint64_t address;
        struct rtl_span text;
        if (disassembly_parse_line(line, &address, &text)) {
            request->take(request->context, address, text);
            has_any = true;
        }
    }
    free(line);
    return has_any;
}

static bool try_tool(const struct tool *tool, const char *name, const struct disassembly *request)
{
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_tool(tool, name, request, ends[1]);
    }
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    const bool has_any = listing && read_listing(listing, request);
    if (listing)
        fclose(listing);
    else
        close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return has_any && status == 0;
}

static bool try_beside_runtime(const struct tool *tool, const struct disassembly *request)
{
    const char *slash = strrchr(request->runtime, '/');
    char pattern[PATH_MAX];
    glob_t found = {0};
    bool done = false;
    if (!slash)
        return false;
    snprintf(pattern, sizeof pattern, "%.*s%s", (int)(slash - request->runtime), request->runtime,
             tool->name);
    glob(pattern, 0, NULL, &found);
    for (size_t i = found.gl_pathc; !done && i--;)
        done = try_tool(tool, found.gl_pathv[i], request);
    globfree(&found);
    return done;
}

bool disassemble(const struct disassembly *request)
{
    for (const struct tool *tool = tools; tool < tools + RTL_COUNT(tools); tool++)
        if (*tool->name == '/' ? try_beside_runtime(tool, request)
                               : try_tool(tool, tool->name, request))
            return true;
    return false;
}
