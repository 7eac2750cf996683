/* Ends that come in the middle of a command's work. */
#include "endings.h"

#include "command.h"
#include "io/draft.h"
#include "io/progress.h"

#include <signal.h>
#include <sqlite3.h>
#include <unistd.h>

static sqlite3_mem_methods usual;

static void remove_drafts_and_die(int signal_number)
{
    rtl_draft_remove_all();
    raise(signal_number);
}

void cli_remove_drafts_on_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGSEGV, SIGABRT};
    for (size_t i = 0; i < RTL_COUNT(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action = (struct sigaction){.sa_handler = remove_drafts_and_die, .sa_flags = SA_RESETHAND};
        sigaction(fatal[i], &action, NULL);
    }
}

static void *or_end(void *memory)
{
    if (memory)
        return memory;
    rtl_draft_remove_all();
    rtl_progress_stop();
    fputs("rtl: " RTL_OUT_OF_MEMORY "\n", stderr);
    _exit(CLI_FAILED);
}

static void *allocate(int size)
{
    return or_end(usual.xMalloc(size));
}

static void *reallocate(void *memory, int size)
{
    return or_end(usual.xRealloc(memory, size));
}

void cli_end_if_sqlite_lacks_memory(void)
{
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual) != SQLITE_OK)
        return;
    sqlite3_mem_methods checked = usual;
    checked.xMalloc = allocate;
    checked.xRealloc = reallocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &checked);
}
