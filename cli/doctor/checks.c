/* What would stop tracing on this machine, found without running anything. */
#include "doctor/checks.h"

#include "collector/job/abandoned.h"
#include "collector/job/topology.h"
#include "launch/environment.h"
#include "spool/settings.h"
#include "spool/system.h"

#include <errno.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <grp.h>
#include <stdarg.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#define LEAST_SPOOL_BYTES (UINT64_C(12) << 20)

void checks_add(struct checks *checks, enum verdict verdict, const char *subject,
                const char *format, ...)
{
    struct check check = {.verdict = verdict, .subject = subject};
    va_list values;
    va_start(values, format);
    vsnprintf(check.text, sizeof check.text, format, values);
    va_end(values);
    checks->out_of_memory |= !RTL_PUSH(&checks->list, check);
}

bool check_installation(struct checks *checks)
{
    struct utsname system = {0};
    struct rtl_error err;
    uname(&system);
    checks_add(checks, VERDICT_OK, "system", "rtl %s on %s %s %s, glibc %s", RTL_VERSION,
               system.sysname, system.release, system.machine, gnu_get_libc_version());
    const char *tracer = environment_tracer(&err);
    checks_add(checks, tracer ? VERDICT_OK : VERDICT_FAILURE, "tracer", "%s",
               tracer ? tracer : err.message);
    return tracer;
}

/* Adds a check only if the device cannot be opened. */
static bool can_open(struct checks *checks, const char *device, enum verdict otherwise)
{
    int fd = open(device, O_RDWR | O_CLOEXEC), error = errno;
    struct stat status;
    const struct group *owners = stat(device, &status) == 0 ? getgrgid(status.st_gid) : NULL;
    if (fd >= 0)
        close(fd);
    else if (error == ENOENT)
        checks_add(checks, otherwise, "driver",
                   "there is no %s. Load the amdgpu driver, or give the container --device "
                   "/dev/kfd --device /dev/dri",
                   device);
    else
        checks_add(checks, otherwise, "permissions",
                   "%s: %s. Join its group, %s, and log in again (a container needs --group-add)",
                   device, strerror(error), owners ? owners->gr_name : "usually render");
    return fd >= 0;
}

bool check_driver(struct checks *checks)
{
    char version[64] = "of the kernel", device[64];
    unsigned usable = 0;
    long target = 0;
    if (!can_open(checks, "/dev/kfd", VERDICT_FAILURE))
        return false;
    FILE *file = fopen("/sys/module/amdgpu/version", "re");
    if (file && fgets(version, sizeof version, file))
        version[strcspn(version, "\n")] = '\0';
    if (file)
        fclose(file);
    checks_add(checks, VERDICT_OK, "driver", "amdgpu %s; /dev/kfd can be opened", version);
    for (long node = 0, simds; (simds = topology_property((unsigned)node, "simd_count")) >= 0;
         node++) {
        snprintf(device, sizeof device, "/dev/dri/renderD%ld",
                 topology_property((unsigned)node, "drm_render_minor"));
        if (simds > 0 && can_open(checks, device, VERDICT_WARNING)) {
            usable++;
            target = topology_property((unsigned)node, "gfx_target_version");
        }
    }
    if (usable)
        checks_add(checks, VERDICT_OK, "GPUs", "%u usable, gfx%ld%lx%lx", usable, target / 10000,
                   target / 100 % 100, target % 100);
    else
        checks_add(checks, VERDICT_FAILURE, "GPUs",
                   "the driver lists none that this user can open");
    return usable;
}

enum condition { WHEN_SET, WHEN_EMPTY, WHEN_ZERO, WHEN_NOT_ZERO };

#define OTHER_PROFILER "another profiler is set up; rtl runs beside it, and both slow the job"
#define HIDES_ALL "this hides every GPU"
#define ONE_AT_A_TIME "HIP then waits for each kernel, so the trace shows a slower job than usual"

/* A row with no advice only shows the value. */
static const struct variable {
    const char *name;
    enum condition condition;
    enum verdict verdict;
    const char *advice;
} variables[] = {
    {"HSA_TOOLS_LIB", WHEN_SET, VERDICT_WARNING, OTHER_PROFILER},
    {"ROCP_TOOL_LIBRARIES", WHEN_SET, VERDICT_WARNING, OTHER_PROFILER},
    {"ROCPROFILER_REGISTER_LIBRARY", WHEN_SET, VERDICT_WARNING, OTHER_PROFILER},
    {"ROCPROFILER_REGISTER_FORCE_LOAD", WHEN_NOT_ZERO, VERDICT_WARNING, OTHER_PROFILER},
    {"HSA_TOOLS_ROCPROFILER_V1_TOOLS", WHEN_ZERO, VERDICT_WARNING,
     "this would shut rtl out, so rtl keeps it at 1"},
    {"ROCR_VISIBLE_DEVICES", WHEN_EMPTY, VERDICT_FAILURE, HIDES_ALL},
    {"HIP_VISIBLE_DEVICES", WHEN_EMPTY, VERDICT_WARNING, "some releases then hide every GPU"},
    {"AMD_DIRECT_DISPATCH", WHEN_ZERO, VERDICT_WARNING,
     "HIP then launches from threads of its own, so kernels lose their thread, range and call"},
    {"AMD_SERIALIZE_KERNEL", WHEN_NOT_ZERO, VERDICT_WARNING, ONE_AT_A_TIME},
    {"HIP_LAUNCH_BLOCKING", WHEN_NOT_ZERO, VERDICT_WARNING, ONE_AT_A_TIME},
    {SPOOL_ENV_JOB, WHEN_SET, VERDICT_WARNING,
     "this is inside `rtl trace`, so a bare LD_PRELOAD ignores RTL_OUTPUT"},
    {"ROCR_VISIBLE_DEVICES", WHEN_SET, VERDICT_OK, NULL},
    {"HIP_VISIBLE_DEVICES", WHEN_SET, VERDICT_OK, NULL},
    {"CUDA_VISIBLE_DEVICES", WHEN_SET, VERDICT_OK, NULL},
    {"HSA_OVERRIDE_GFX_VERSION", WHEN_SET, VERDICT_OK, NULL},
    {"LD_PRELOAD", WHEN_SET, VERDICT_OK, NULL},
    {"RTL_MODE", WHEN_SET, VERDICT_OK, NULL},
    {"RTL_TRACE", WHEN_SET, VERDICT_OK, NULL},
    {"RTL_OUTPUT", WHEN_SET, VERDICT_OK, NULL},
};

static bool holds(enum condition condition, const char *value)
{
    if (!*value || condition == WHEN_EMPTY)
        return !*value && condition == WHEN_EMPTY;
    return condition == WHEN_SET || (strcmp(value, "0") == 0) == (condition == WHEN_ZERO);
}

void check_variables(struct checks *checks)
{
    const size_t before = checks->list.count;
    struct rtl_error err;
    if (!environment_check(&err))
        checks_add(checks, VERDICT_FAILURE, "variables", "%s", err.message);
    for (const struct variable *row = variables; row < variables + RTL_COUNT(variables); row++) {
        const char *value = getenv(row->name);
        if (value && holds(row->condition, value))
            checks_add(checks, row->verdict, "variables", "%s=%s%s%s", row->name, value,
                       row->advice ? ": " : "", row->advice ? row->advice : "");
    }
    if (checks->list.count == before)
        checks_add(checks, VERDICT_OK, "variables", "none that bears on tracing is set");
}

static void name_leftover(void *checks, struct job_folder *folder)
{
    checks_add(checks, VERDICT_WARNING, "spool",
               "a job's collector was killed; `rtl recover %s` finishes %.400s", folder->path,
               folder->job->output);
}

void check_spool(struct checks *checks)
{
    struct job_folder trial = {0};
    struct statvfs disk = {0};
    struct rtl_error err;
    const char *root = folder_root();
    if (!folder_create(&trial, "", &err)) {
        checks_add(checks, VERDICT_FAILURE, "spool", "%s", err.message);
        return;
    }
    folder_remove(&trial);
    statvfs(root, &disk);
    const uint64_t share = disk.f_bavail * disk.f_frsize / 4;
    if (!disk.f_blocks)
        checks_add(checks, VERDICT_OK, "spool", "%s, which has no limit", root);
    else
        checks_add(checks, share >= LEAST_SPOOL_BYTES ? VERDICT_OK : VERDICT_WARNING, "spool",
                   "%s, of which a job may take %.1f MB%s", root, (double)share / (1 << 20),
                   share >= LEAST_SPOOL_BYTES
                       ? ""
                       : "; bursts may be lost. Set RTL_SPOOL_DIR to a roomier folder");
    abandoned_each(name_leftover, checks);
}
