/* What the HSA runtime calls when it starts and when it shuts down. */
#include "hsa/tool.h"

#include "core/definitions.h"
#include "core/loader.h"
#include "core/log.h"
#include "core/process.h"
#include "core/settings.h"
#include "counters/devices.h"
#include "hsa/allocations.h"
#include "hsa/api_calls.h"
#include "hsa/copies.h"
#include "hsa/driver.h"
#include "hsa/event_ages.h"
#include "hsa/fault.h"
#include "hsa/filter.h"
#include "hsa/harvest.h"
#include "hsa/harvester.h"
#include "hsa/program_signals.h"
#include "hsa/queue_creation.h"
#include "hsa/queues.h"
#include "hsa/reservations.h"
#include "hsa/scratch.h"
#include "hsa/symbols.h"
#include "hsa/timers.h"
#include "sampling/sampler.h"

#include <dlfcn.h>

/* From 5.3 the runtime loads any library that has this, whatever became of HSA_TOOLS_LIB. */
EXPORT const uint32_t HSA_AMD_TOOL_PRIORITY = 0;

atomic_bool tool_is_active;

static struct api_table *traced_root, *last_offered;
static const void *traced_library;
static bool inherited; /* from the process that forked this one, with the parent's queues */

static Dl_info library_at(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? library : (Dl_info){.dli_fname = "an unknown library"};
}

static void in_forked_child(void)
{
    inherited = inherited || traced_root;
    tool_is_active = false;
}

/* Runs before the destructors of the runtime, which some programs never shut down. */
static void at_exit(void)
{
    if (tool_is_active)
        harvester_stop();
}

static void watch_process(void)
{
    pthread_atfork(NULL, NULL, in_forked_child);
    atexit(at_exit);
}

/* The runtime finds us through a variable of its own, but HIP and roctx calls do not. */
static void check_preloaded(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    const bool wanted =
        getenv(SPOOL_ENV_JOB) ||
        settings.domains & (SPOOL_HIP | SPOOL_RCCL | SPOOL_ROCDECODE | SPOOL_ROCJPEG);
    if (wanted && program && !loader_real_dlsym()(program, "rtl_tracer_functions")) {
        dlerror();
        note("librtl.so is not in this process's LD_PRELOAD, so its markers and HIP calls are not "
             "recorded; add to that variable, and do not replace it");
    }
}

/* 7.2 answers no call from inside OnUnload, and nothing tells whether this shut-down is the last.
 */
static hsa_status_t shut_down(void)
{
    if (tool_is_active) {
        struct detour detour = detour_begin();
        harvest(HARVEST_ALL);
        timers_destroy_spare();
        detour_end(detour);
    }
    return hsa.shut_down();
}

static void install(struct api_table *root, Dl_info runtime)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    define_text(SPOOL_RECORD_RUNTIME, 0, runtime.dli_fname);
    check_preloaded();
    if (!table_read(root))
        return;
    if (!harvester_start()) {
        note("cannot start a thread; kernels are not traced");
        return;
    }
    pthread_once(&once, watch_process);
    traced_root = root;
    traced_library = runtime.dli_fbase;
    gpus_survey();
    TABLE_WRAP(shut_down, shut_down);
    queue_creation_install(library_at(hsa.queue_create).dli_fbase != runtime.dli_fbase);
    reservations_install(library_at(hsa.add_write_index[0]).dli_fbase != runtime.dli_fbase);
    event_ages_install(runtime.dli_fbase);
    symbols_install();
    program_signals_install();
    harvester_install();
    fault_install();
    sampler_install(root);
    copies_install();
    if (settings.domains & SPOOL_ALLOCATION)
        allocations_install();
    if (settings.domains & SPOOL_SCRATCH)
        scratch_install();
    devices_install(runtime.dli_fname);
    filter_install();
    api_calls_install();
    tool_is_active = true;
    if (settings.debug)
        log_line("tracing %s in %s mode", runtime.dli_fname, spool_mode_name(settings.mode));
}

/* `inside` is any address in the runtime. */
static void load(struct api_table *root, const void *inside)
{
    struct detour detour = detour_begin();
    Dl_info runtime = library_at(inside);
    if (root != traced_root && root != last_offered && process_start()) {
        last_offered = root;
        if (inherited)
            note("the HSA runtime was started before this process was forked; its kernels are not "
                 "traced");
        else if (traced_root)
            note("%s is a second HSA runtime in this process; its kernels are not traced",
                 runtime.dli_fname);
        else
            install(root, runtime);
    }
    detour_end(detour);
}

/* Always succeeds: 5.2 unloads a tool that refuses, and still calls it later. */
EXPORT bool OnLoad(struct api_table *root, uint64_t major, uint64_t failures,
                   const char *const *failed)
{
    (void)major, (void)failures, (void)failed;
    load(root, __builtin_return_address(0));
    return true;
}

/*
 * From 6.1 AMD's builds offer the table to rocprofiler-sdk before any tool is loaded. We take it
 * first: above us the SDK would move our signals to barriers, and it undoes later tools' changes to
 * the table whenever a profiler joins it. OnLoad must follow, or OnUnload would not.
 */
EXPORT int rocprofiler_register_library_api_table(const char *name, uint32_t (*import)(void),
                                                  uint32_t version, void **tables, uint64_t count,
                                                  void *id)
{
    enum { NO_TOOLS = 1 };
    const char *old_tools = getenv(SPOOL_ENV_OLD_TOOLS);
    if (strcmp(name, "hsa") == 0 && count && old_tools && strcmp(old_tools, "1") == 0)
        load(tables[0], import);
    __typeof__(rocprofiler_register_library_api_table) *real = loader_find_hidden(__func__);
    return real ? real(name, import, version, tables, count, id) : NO_TOOLS;
}

/* The runtime frees every signal next, and resets its tables. It may load us again later. */
EXPORT void OnUnload(void)
{
    if (!tool_is_active || library_at(__builtin_return_address(0)).dli_fbase != traced_library)
        return;
    struct detour detour = detour_begin();
    harvester_stop();
    tool_is_active = false;
    queues_close_all();
    queue_creation_forget();
    program_signals_forget_all();
    devices_forget();
    copies_close();
    driver_close();
    timers_destroy_spare();
    symbols_drop_all();
    traced_root = last_offered = NULL;
    detour_end(detour);
}
