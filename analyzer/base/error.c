/* Errors: one line that says what failed. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct rtl_error *err, const char *cause)
{
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %s", cause);
}

void rtl_error_set(struct rtl_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = RTL_ERROR_FAILURE;
}

void rtl_error_set_errno(struct rtl_error *err, const char *format, ...)
{
    int cause = errno;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = RTL_ERROR_FAILURE;
    append_cause(err, strerror(cause));
}

void rtl_error_prepend(struct rtl_error *err, const char *format, ...)
{
    struct rtl_error cause = *err;
    va_list args;
    va_start(args, format);
    /* Half at most, so that a long path cannot push the cause out. */
    vsnprintf(err->message, sizeof err->message / 2, format, args);
    va_end(args);
    append_cause(err, cause.message);
}
