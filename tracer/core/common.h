/* What every file of the tracer needs in order to be a polite guest in the user's process. */
#ifndef RTL_TRACER_COMMON_H
#define RTL_TRACER_COMMON_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))
#define COLD __attribute__((cold, noinline))
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

UNSANITIZED static inline bool begins_with(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

/* Brackets work that makes system calls: it keeps errno, and cannot be cancelled under a lock. */
struct detour {
    int error, cancel_state;
};

static inline struct detour detour_begin(void)
{
    struct detour detour = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &detour.cancel_state);
    return detour;
}

static inline void detour_end(struct detour detour)
{
    pthread_setcancelstate(detour.cancel_state, NULL);
    errno = detour.error;
}

#endif
