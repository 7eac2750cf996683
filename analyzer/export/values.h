/* The model's values for formats that have no "not known", or that hold only text. */
#ifndef RTL_EXPORT_VALUES_H
#define RTL_EXPORT_VALUES_H

#include "model/trace.h"
#include "text/digits.h"

/* What a format has no place for is counted as one of these, so that the user is told. */
extern const struct rtl_flaw rtl_unexported_slice, rtl_unexported_op, rtl_unexported_sample,
    rtl_unexported_flow;

/* Two arguments: an array of these numbers, and its length. */
#define RTL_INTEGERS(...) \
    (const int64_t[]){__VA_ARGS__}, RTL_COUNT(((const int64_t[]){__VA_ARGS__}))

static inline int64_t rtl_known_or_zero(int64_t number)
{
    return number == RTL_UNKNOWN ? 0 : number;
}

/* Never negative. */
static inline int64_t rtl_gpu_number(const struct rtl_trace *trace, uint32_t gpu)
{
    return RTL_MAX(trace->gpus.items[gpu].id, 0);
}

/* Along an axis that a known size leaves out, it is 1. */
static inline uint64_t rtl_grid_along(const struct rtl_shape *shape, int axis)
{
    return shape->grid[axis] ? shape->grid[axis] : shape->grid[0] != 0;
}

static inline uint32_t rtl_workgroup_along(const struct rtl_shape *shape, int axis)
{
    return shape->workgroup[axis] ? shape->workgroup[axis] : shape->workgroup[0] != 0;
}

/* The arg's own text, or its number written in `room`. */
const char *rtl_arg_text(const struct rtl_arg *arg, char room[RTL_NUMBER_ROOM]);

/* Valid UTF-8: `text` itself or a copy in `arena`. A lack of memory is noted in the trace. */
const char *rtl_export_text(struct rtl_trace *trace, struct rtl_arena *arena, const char *text);

/* For formats whose times are unsigned. A sample is only counted as left out, and is false. */
bool rtl_sample_fits_unsigned(struct rtl_trace *trace, const struct rtl_sample *sample);
bool rtl_check_unsigned_time(const struct rtl_trace *trace, int64_t time_ns, struct rtl_error *err);

/* Closes the list of events, and the file. Either text may be NULL. */
struct rtl_output;
void rtl_end_chrome_json(struct rtl_output *out, const char *shortfall, const char *counters);

#endif
