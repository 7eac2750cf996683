/*
 * A small HIP workload, run in a process of its own so that a broken runtime cannot take
 * `rtl doctor` with it. Its kernels are HIP's own fills, which exist for every GPU.
 */
#ifndef RTL_CLI_DOCTOR_PROBE_H
#define RTL_CLI_DOCTOR_PROBE_H

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

enum probe_pattern { PROBE_QUEUED, PROBE_AWAITED, PROBE_GRAPH, PROBE_PATTERN_COUNT };

struct probe_result {
    char hip_library[PATH_MAX], hsa_library[PATH_MAX];
    int hip_version;
    int64_t launched, recorded, untimed;
    int64_t counted, miscounted; /* kernels with SQ_WAVES; those where it is not the grid's */
    double kernel_ns[PROBE_PATTERN_COUNT]; /* wall time for each; 0 if HIP refused the pattern */
    char failure[512];
};

struct probe_request {
    const char *hip;  /* the library's path, or NULL to search */
    const char *mode; /* NULL runs it untraced */
    int64_t kernels;  /* in each pattern; with 0 it only loads HIP */
    bool counts_waves;
};

/* Runs the probe in a child process. It fails if that cannot start, crashes or takes too long. */
bool probe_run(const struct probe_request *request, struct probe_result *result,
               struct rtl_error *err);

/* The probe's own process, which writes a probe_result to the file at `path`. */
bool probe_work(const char *hip, int64_t kernels, const char *path, struct rtl_error *err);

#endif
