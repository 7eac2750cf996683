/* One task at a time on another thread, which the first task starts. A zeroed one is idle.
 */
#ifndef RTL_BASE_WORKER_H
#define RTL_BASE_WORKER_H

#include <pthread.h>
#include <stdbool.h>

struct rtl_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*task)(void *context); /* NULL once it is done */
    void *context;
    bool started, stopping;
};

/* The worker must be idle. If no thread can be had, the task is done before this returns. */
void rtl_worker_begin(struct rtl_worker *worker, void (*task)(void *context), void *context);
void rtl_worker_wait(struct rtl_worker *worker);
/* Waits for the task, and ends the thread. */
void rtl_worker_stop(struct rtl_worker *worker);

#endif
