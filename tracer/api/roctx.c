/* Our exports of AMD's marker API, which pass each call on to a real library if any. */
#include "api/roctx.h"

#include "api/markers.h"
#include "api/streams.h"
#include "core/definitions.h"
#include "core/loader.h"
#include "core/log.h"
#include "core/thread.h"
#include "hsa/gpus.h"

#include <dlfcn.h>
#include <inttypes.h>

#define LOOK_AGAIN_NS (100 * SPOOL_MS)
#define OWN_IDS (UINT64_C(1) << 62) /* clear of those of a library that is loaded later */

#define ROCTX_FUNCTIONS(X) \
    X(roctxMarkA)          \
    X(roctxRangePushA)     \
    X(roctxRangePop)       \
    X(roctxRangeStartA)    \
    X(roctxRangeStop)      \
    X(roctxProfilerPause)  \
    X(roctxProfilerResume) \
    X(roctxGetThreadId)    \
    X(roctxNameOsThread)   \
    X(roctxNameHsaAgent)   \
    X(roctxNameHipDevice)  \
    X(roctxNameHipStream)

#define AS_ROW(name) ROW_##name,
enum row { ROCTX_FUNCTIONS(AS_ROW) ROW_COUNT };

#define AS_NAME(name) #name,
static const char *const names[] = {ROCTX_FUNCTIONS(AS_NAME)};

/* The first is the library that linked calls go to. The others were opened by their paths. */
enum { LIBRARIES = 4 };

static struct {
    void *_Atomic function;
    _Atomic uint64_t generation;
    _Atomic int64_t looked_ns;
} real[ROW_COUNT];
static void *_Atomic others[LIBRARIES][ROW_COUNT];

static COLD void *look_for(enum row row)
{
    const uint64_t generation = loader_generation();
    if (atomic_exchange(&real[row].generation, generation) != generation)
        real[row].function = loader_find_hidden(names[row]);
    return real[row].function;
}

/* Most programs have no real library, so the search for one is repeated only now and then. */
static void *find_real(enum row row)
{
    void *function = atomic_load_explicit(&real[row].function, memory_order_acquire);
    struct timespec now;
    if (function)
        return function;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    const int64_t now_ns = now.tv_sec * SPOOL_SECOND + now.tv_nsec;
    if (now_ns - atomic_load_explicit(&real[row].looked_ns, memory_order_relaxed) < LOOK_AGAIN_NS)
        return NULL;
    function = look_for(row);
    real[row].looked_ns = now_ns;
    return function;
}

static void *real_in(unsigned library, enum row row)
{
    return library ? others[library][row] : find_real(row);
}

/* The real library's answer, or else `otherwise`. */
#define PASS_ON(name, otherwise, ...)                                      \
    (real_in(library, ROW_##name)                                          \
         ? ((__typeof__(name) *)real_in(library, ROW_##name))(__VA_ARGS__) \
         : (otherwise))

/* Each library counts its ranges from the same number. */
static uint64_t range_key(unsigned library, uint64_t id)
{
    return id ^ (uint64_t)library << 60;
}

/* The database has no place for these names, so each becomes a mark. */
static int mark_name(const char *kind, int64_t number, const char *name)
{
    char text[LOG_LINE_BYTES];
    if (!name)
        return -1;
    snprintf(text, sizeof text, "%s %" PRId64 " is named %s", kind, number, name);
    marker_mark(text);
    return 0;
}

static int name_agent(const char *name, const hsa_agent_t *agent)
{
    const struct gpu *gpu = agent ? gpu_of(*agent) : NULL;
    return !agent ? -1
           : gpu  ? mark_name("GPU", gpu->index, name)
                  : mark_name("HSA agent", (int64_t)agent->handle, name);
}

static uint64_t own_range_id(void)
{
    static _Atomic uint64_t next_id = OWN_IDS;
    return next_id++;
}

/* Defines the export, and NAME_1 to NAME_3 for the other libraries. The body may use `library`. */
#define DEFINE_FOR(number, linkage, type, symbol, parameters, ...) \
    linkage type symbol parameters                                 \
    {                                                              \
        const unsigned library = number;                           \
        __VA_ARGS__                                                \
    }
#define DEFINE(type, name, parameters, ...)                        \
    DEFINE_FOR(0, EXPORT, type, name, parameters, __VA_ARGS__)     \
    DEFINE_FOR(1, static, type, name##_1, parameters, __VA_ARGS__) \
    DEFINE_FOR(2, static, type, name##_2, parameters, __VA_ARGS__) \
    DEFINE_FOR(3, static, type, name##_3, parameters, __VA_ARGS__)

DEFINE(void, roctxMarkA, (const char *text), {
    marker_mark(text);
    PASS_ON(roctxMarkA, (void)0, text);
})

DEFINE(int, roctxRangePushA, (const char *text), {
    const int depth = marker_push(text);
    return PASS_ON(roctxRangePushA, depth, text);
})

DEFINE(int, roctxRangePop, (void), {
    const int depth = marker_pop();
    return PASS_ON(roctxRangePop, depth, );
})

DEFINE(uint64_t, roctxRangeStartA, (const char *text), {
    const uint64_t id = PASS_ON(roctxRangeStartA, own_range_id(), text);
    marker_start(range_key(library, id), text);
    return id;
})

DEFINE(void, roctxRangeStop, (uint64_t id), {
    marker_stop(range_key(library, id));
    PASS_ON(roctxRangeStop, (void)0, id);
})

DEFINE(int, roctxProfilerPause, (uint64_t tid), {
    pause_set(tid, true);
    return PASS_ON(roctxProfilerPause, 0, tid);
})

DEFINE(int, roctxProfilerResume, (uint64_t tid), {
    pause_set(tid, false);
    return PASS_ON(roctxProfilerResume, 0, tid);
})

DEFINE(int, roctxGetThreadId, (uint64_t * tid), {
    if (tid)
        *tid = (uint64_t)thread_id();
    return PASS_ON(roctxGetThreadId, tid ? 0 : -1, tid);
})

DEFINE(int, roctxNameOsThread, (const char *name), {
    if (name)
        define_text(SPOOL_RECORD_THREAD_NAME, thread_id(), name);
    return PASS_ON(roctxNameOsThread, name ? 0 : -1, name);
})

DEFINE(int, roctxNameHsaAgent, (const char *name, const hsa_agent_t *agent), {
    const int status = name_agent(name, agent);
    return PASS_ON(roctxNameHsaAgent, status, name, agent);
})

DEFINE(int, roctxNameHipDevice, (const char *name, int device), {
    const int status = mark_name("HIP device", device, name);
    return PASS_ON(roctxNameHipDevice, status, name, device);
})

DEFINE(int, roctxNameHipStream, (const char *name, const void *stream), {
    const int status = mark_name("stream", stream_number(stream_of((uint64_t)stream)), name);
    return PASS_ON(roctxNameHipStream, status, name, stream);
})

/* The number of the library that `function` lies in, which is then never unloaded; or -1. */
static int library_of(enum row row, void *function)
{
    static void *_Atomic bases[LIBRARIES];
    Dl_info file;
    if (function == (real[row].function ? real[row].function : look_for(row)))
        return 0;
    if (!dladdr(function, &file) || loader_precedes_us(function))
        return -1;
    for (int library = 1; library < LIBRARIES; library++) {
        void *base = NULL;
        if (atomic_compare_exchange_strong(&bases[library], &base, file.dli_fbase))
            dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        else if (base != file.dli_fbase)
            continue;
        others[library][row] = function;
        return library;
    }
    note("%s is one roctx library too many; its markers are not recorded", file.dli_fname);
    return -1;
}

void *roctx_stand_in(const char *name, void *function)
{
#define AS_ADDRESSES(name) {(void *)(name), (void *)name##_1, (void *)name##_2, (void *)name##_3},
    void *const ours[][LIBRARIES] = {ROCTX_FUNCTIONS(AS_ADDRESSES)};
    for (enum row row = 0; row < ROW_COUNT; row++) {
        const int library = strcmp(names[row], name) == 0 && function != ours[row][0]
                                ? library_of(row, function)
                                : -1;
        if (library >= 0)
            return ours[row][library];
    }
    return function;
}
