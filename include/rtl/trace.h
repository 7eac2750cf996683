/*
 * Reading GPU traces. Link with -lrtl-analyzer.
 *
 * These rules hold for every header of the library:
 *   - What is declared stays as it is in every later release.
 *   - A function that fails returns false or NULL, and rtl_last_error says why.
 *   - Use an object, and those made from it, from one thread at a time. Others are independent.
 *   - Later releases add fields to the end of a struct. So one that you pass starts with its
 *     `size`, and one that the library fills is passed with it.
 *   - Later releases may add words to those that a `kind` can be.
 *   - Times are nanoseconds on the trace's clock. Texts are UTF-8 if the trace's are.
 */
#ifndef RTL_TRACE_H
#define RTL_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rtl_trace;

/* A number that the trace does not give. */
#define RTL_NOT_RECORDED INT64_MIN

struct rtl_totals {
    int64_t kernels;
    int64_t kernel_ns;       /* summed; overlapping kernels each count in full */
    int64_t untimed_kernels; /* that the tracer saw and could not time */
    int64_t copies;
    int64_t api_calls;
    int64_t markers;
    int64_t gpus;        /* that did work */
    int64_t duration_ns; /* from the first event's start to the last one's end */
};

/* The library's release, such as "0.1.0". */
const char *rtl_version(void);

/* Why this thread's last call failed, as one line. Valid until its next call. */
const char *rtl_last_error(void);

/* Opens a file or folder of any format that `rtl` reads. NULL on failure. */
struct rtl_trace *rtl_open(const char *path);

/* The same, cut down by the options that select, such as --start. NULL ends them. */
struct rtl_trace *rtl_open_part(const char *path, const char *const *options);

/* Accepts NULL. */
void rtl_close(struct rtl_trace *trace);

/* The format, as `rtl info` names it. Valid until the trace is closed. */
const char *rtl_format(const struct rtl_trace *trace);

/* What was wrong with the file, such as being cut off. NULL past the last. */
const char *rtl_warning(const struct rtl_trace *trace, size_t index);

/*
 * Pass sizeof *totals as `size`. Fields that this release does not know are set to 0.
 * False on failure, such as a database that turns out to be damaged.
 */
bool rtl_read_totals(struct rtl_trace *trace, struct rtl_totals *totals, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
