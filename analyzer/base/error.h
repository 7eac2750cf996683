/* Errors: one line that says what failed. Each layer prefixes what only it knows. */
#ifndef RTL_BASE_ERROR_H
#define RTL_BASE_ERROR_H

#include <stdbool.h>

#define RTL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define RTL_OUT_OF_MEMORY "out of memory"

enum rtl_error_kind { RTL_ERROR_FAILURE, RTL_ERROR_USAGE, RTL_ERROR_MEMORY };

struct rtl_error {
    char message[1024];
    enum rtl_error_kind kind;
};

/* Replaces the error. A message that is too long is cut. */
RTL_PRINTF(2) void rtl_error_set(struct rtl_error *err, const char *format, ...);
/* The same, as "MESSAGE: what errno means". */
RTL_PRINTF(2) void rtl_error_set_errno(struct rtl_error *err, const char *format, ...);
/* Makes it "PREFIX: the message so far", and keeps its kind. */
RTL_PRINTF(2) void rtl_error_prepend(struct rtl_error *err, const char *format, ...);

static inline bool rtl_false(void)
{
    return false;
}

/* All that follow yield false, so that a caller can return them. Static analysis can see that. */
#define rtl_fail(err, ...) (rtl_error_set(err, __VA_ARGS__), rtl_false())
#define rtl_fail_errno(err, ...) (rtl_error_set_errno(err, __VA_ARGS__), rtl_false())
#define rtl_error_prefix(err, ...) (rtl_error_prepend(err, __VA_ARGS__), rtl_false())
#define rtl_fail_usage(err, ...) (rtl_error_set(err, __VA_ARGS__), rtl_blame_usage(err))

static inline bool rtl_fail_memory(struct rtl_error *err)
{
    rtl_error_set(err, RTL_OUT_OF_MEMORY);
    err->kind = RTL_ERROR_MEMORY;
    return false;
}

/* Marks an error as one of the user's arguments, unless it is a lack of memory. */
static inline bool rtl_blame_usage(struct rtl_error *err)
{
    if (err->kind == RTL_ERROR_FAILURE)
        err->kind = RTL_ERROR_USAGE;
    return false;
}

#endif
