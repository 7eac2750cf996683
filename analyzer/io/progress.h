/*
 * A line on the terminal while work takes over a second. It shows only within a stage,
 * in which nothing else is printed, and only once a program has asked for it.
 */
#ifndef RTL_IO_PROGRESS_H
#define RTL_IO_PROGRESS_H

#include <stdatomic.h>
#include <stdint.h>

enum rtl_progress_count {
    RTL_BYTES_TO_READ,
    RTL_BYTES_READ,
    RTL_ROWS_READ,
    RTL_BYTES_WRITTEN,
    RTL_PROGRESS_COUNTS
};

extern _Atomic int64_t rtl_progress_counts[RTL_PROGRESS_COUNTS];

/* Does nothing unless standard error is our terminal. It starts a thread, so do not fork after it.
 */
void rtl_progress_start(void);
void rtl_progress_stop(void);

/* `stage` is static: "reading". Stages may nest, and any thread may be in one. */
void rtl_progress_enter(const char *stage);
void rtl_progress_leave(void);

static inline void rtl_progress_add(enum rtl_progress_count count, int64_t more)
{
    atomic_fetch_add_explicit(&rtl_progress_counts[count], more, memory_order_relaxed);
}

#endif
