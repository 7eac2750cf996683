/* Where a thread of a running process is now, unwound with libdw. */
#include "collector/sites/running.h"

#include "base/array.h"
#include "text/demangle.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

enum { MOST_FRAMES = 24, DWARF_SP = 7, DWARF_REGISTERS = 17 };

struct thread {
    int pid, tid;
    bool is_stopped;
    Dwarf_Word registers[DWARF_REGISTERS]; /* all of them if it is stopped; the last is the PC */
    Dwarf_Addr frames[MOST_FRAMES];
    size_t count;
};

/* Others, such as epoll_wait, would fail with EINTR. */
static bool goes_on_after_a_stop(long call)
{
    static const long calls[] = {SYS_futex,    SYS_nanosleep,   SYS_clock_nanosleep,
                                 SYS_poll,     SYS_ppoll,       SYS_select,
                                 SYS_pselect6, SYS_wait4,       SYS_waitid,
                                 SYS_pause,    SYS_sched_yield, SYS_restart_syscall};
    for (size_t i = 0; i < RTL_COUNT(calls); i++)
        if (call == calls[i])
            return true;
    return false;
}

/* The kernel tells two registers of a thread that is blocked. False with errno set. */
static bool look_at(struct thread *thread, bool *may_stop)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/task/%d/syscall", thread->pid, thread->tid);
    FILE *file = fopen(text, "re");
    const bool is_read = file && fgets(text, sizeof text, file);
    const int cause = errno;
    if (file)
        fclose(file);
    errno = cause;
    char *last = is_read ? strrchr(text, ' ') : NULL;
    *may_stop = is_read && (!last || goes_on_after_a_stop(strtol(text, NULL, 10)));
    if (last) {
        thread->registers[DWARF_REGISTERS - 1] = strtoull(last, NULL, 16);
        *last = '\0';
        last = strrchr(text, ' ');
        thread->registers[DWARF_SP] = last ? strtoull(last, NULL, 16) : 0;
    }
    return is_read;
}

/* Returns the signal that the thread was about to take, or 0. Its end is left for its parent. */
static int stop(struct thread *thread)
{
    siginfo_t event = {0};
    struct user_regs_struct r;
    if (ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) != 0)
        return 0;
    ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
    while (waitid(P_PID, (id_t)thread->tid, &event, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0 &&
           errno == EINTR)
        continue;
    if (event.si_code != CLD_TRAPPED) {
        if (thread->tid != thread->pid)
            waitpid(thread->tid, NULL, __WALL | WNOHANG);
        return 0;
    }
    thread->is_stopped = true;
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &r) == 0)
        memcpy(thread->registers,
               (Dwarf_Word[]){r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                              r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
               sizeof thread->registers);
    return event.si_status >> 8 ? 0 : event.si_status;
}

static pid_t next_thread(Dwfl *session, void *thread, void **given)
{
    (void)session;
    const bool is_first = !*given;
    *given = thread;
    return is_first ? ((struct thread *)thread)->tid : 0;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *thread)
{
    (void)session;
    return process_vm_readv(((struct thread *)thread)->pid, &(struct iovec){word, sizeof *word}, 1,
                            &(struct iovec){(void *)address, sizeof *word}, 1, 0) == sizeof *word;
}

static bool give_registers(Dwfl_Thread *unwound, void *context)
{
    const struct thread *thread = context;
    dwfl_thread_state_register_pc(unwound, thread->registers[DWARF_REGISTERS - 1]);
    return thread->is_stopped
               ? dwfl_thread_state_registers(unwound, 0, DWARF_REGISTERS, thread->registers)
               : dwfl_thread_state_registers(unwound, DWARF_SP, 1, &thread->registers[DWARF_SP]);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
    struct thread *thread = context;
    Dwarf_Addr address;
    bool is_innermost;
    if (!dwfl_frame_pc(frame, &address, &is_innermost) || !address)
        return DWARF_CB_ABORT;
    thread->frames[thread->count++] = address - !is_innermost;
    return thread->count < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void unwind(Dwfl *session, struct thread *thread, bool may_stop)
{
    static const Dwfl_Thread_Callbacks callbacks = {next_thread, .memory_read = read_word,
                                                    .set_initial_registers = give_registers};
    if (!dwfl_attach_state(session, NULL, thread->pid, &callbacks, thread))
        return;
    const int signal = may_stop ? stop(thread) : 0;
    dwfl_getthread_frames(session, thread->tid, take_frame, thread);
    if (thread->is_stopped)
        ptrace(PTRACE_DETACH, thread->tid, NULL, (void *)(intptr_t)signal);
}

static int find_python(Dwfl_Module *module, void **unused, const char *path, Dwarf_Addr start,
                       void *context)
{
    struct running_python *python = context;
    (void)unused, (void)start;
    if (!strstr(basename(path), "python"))
        return DWARF_CB_OK;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || !symbol.st_shndx)
            continue;
        python->runtime = strcmp(name, "_PyRuntime") == 0 ? address : python->runtime;
        python->code_type = strcmp(name, "PyCode_Type") == 0 ? address : python->code_type;
        python->version = strcmp(name, "Py_Version") == 0 ? address : python->version;
        python->has_new_ref |= strcmp(name, "Py_NewRef") == 0;
    }
    return python->runtime ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* False, with nothing printed, for a frame of the interpreter if Python's own follow. */
static bool print_frame(Dwfl *session, Dwarf_Addr address, bool has_python, FILE *file)
{
    Dwfl_Module *module = dwfl_addrmodule(session, address);
    Dwarf_Addr start = 0;
    const char *path = module ? dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL)
                              : NULL,
               *symbol = module ? dwfl_module_addrname(module, address) : NULL,
               *library = path ? basename(path) : "?";
    if (has_python && (strncmp(library, "python", 6) == 0 || strncmp(library, "libpython", 9) == 0))
        return false;
    char *name = symbol ? rtl_function_name(symbol) : NULL;
    if (name)
        fprintf(file, "%.*s (%s)\n", (int)strcspn(name, "@"), name, library);
    else
        fprintf(file, "%s+0x%" PRIx64 "\n", library, address - start);
    free(name);
    return true;
}

void running_print_stack(int pid, int tid, FILE *file)
{
    /* The standard search for debug files may ask a server. */
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo};
    struct thread thread = {pid, .tid = tid};
    struct running_python python = {.pid = pid};
    char *of_python = NULL;
    size_t size = 0;
    bool may_stop;
    Dwfl *session = dwfl_begin(&callbacks);
    if (!session || dwfl_linux_proc_report(session, pid) != 0 ||
        dwfl_report_end(session, NULL, NULL) != 0 || !look_at(&thread, &may_stop)) {
        fprintf(file, "(cannot be read: %s)\n", strerror(errno));
        dwfl_end(session);
        return;
    }
    unwind(session, &thread, may_stop);
    dwfl_getmodules(session, find_python, &python, 0);
    FILE *frames = open_memstream(&of_python, &size);
    if (frames) {
        running_print_python(&python, tid, frames);
        fclose(frames);
    }
    for (size_t i = 0; i < thread.count && print_frame(session, thread.frames[i], size, file); i++)
        continue;
    fputs(of_python ? of_python : "", file);
    free(of_python);
    dwfl_end(session);
}
