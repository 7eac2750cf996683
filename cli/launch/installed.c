/* The machine's own rocprofv3, which is never we. */
#include "launch/installed.h"

#include "spool/settings.h"

#include <glob.h>
#include <unistd.h>

static bool has_sdk(const char *program, const char *version)
{
    static const char *const folders[] = {"lib", "lib64", "lib/x86_64-linux-gnu"};
    char library[PATH_MAX + 128];
    for (size_t i = 0; version && i < RTL_COUNT(folders); i++) {
        snprintf(library, sizeof library, "%.*s../%s/librocprofiler-sdk.so.%.32s",
                 (int)(basename(program) - program), program, folders[i], version);
        if (access(library, F_OK) == 0)
            return true;
    }
    return !version;
}

static bool try_folder(const struct trace_args *args, const char *folder, size_t size,
                       const char *below, char path[PATH_MAX])
{
    char wanted[PATH_MAX];
    snprintf(wanted, sizeof wanted, "%.*s%s/rocprofv3", (int)size, folder, below);
    /* The compat folder of any copy of rtl holds a link to it. */
    return size && realpath(wanted, path) && access(path, X_OK) == 0 &&
           strcmp(basename(path), "rtl") != 0 && has_sdk(path, args->sdk_version) &&
           has_sdk(path, args->sdk_soversion);
}

static bool try_root(const struct trace_args *args, const char *root, char path[PATH_MAX])
{
    return root && try_folder(args, root, strlen(root), "/bin", path);
}

static bool search(const struct trace_args *args, char path[PATH_MAX])
{
    for (const char *at = getenv("PATH"); at && *at; at += strcspn(at, ":"), at += *at == ':')
        if (try_folder(args, at, strcspn(at, ":"), "", path))
            return true;
    bool found =
        try_root(args, spool_variable("ROCM_PATH"), path) || try_root(args, "/opt/rocm", path);
    glob_t roots;
    if (found || glob("/opt/rocm-*", 0, NULL, &roots) != 0)
        return found;
    for (size_t i = roots.gl_pathc; i-- && !found;)
        found = try_root(args, roots.gl_pathv[i], path);
    globfree(&roots);
    return found;
}

bool installed_find(const struct trace_args *args, char path[PATH_MAX], struct rtl_error *err)
{
    const char *version = args->sdk_version ? args->sdk_version : args->sdk_soversion;
    if (spool_variable(HANDED_OVER_VARIABLE))
        return rtl_fail(err, INSTALLED_LEADS_BACK, getenv(HANDED_OVER_VARIABLE));
    if (args->rocm_root ? try_root(args, args->rocm_root, path) : search(args, path))
        return true;
    return rtl_fail(err,
                    "AMD's rocprofv3%s%s is not in %s%s; install ROCm's package rocprofiler-sdk, "
                    "or name its ROCm with --rocm-root",
                    version ? " with librocprofiler-sdk.so." : "", version ? version : "",
                    args->rocm_root ? args->rocm_root : "PATH, ROCM_PATH or /opt/rocm",
                    args->rocm_root ? "/bin" : "");
}
