/*
 * Work on other threads whose results are taken in the order in which it was given. The caller has
 * an array of slots, which tasks use in turn: it fills the next, adds it, and later takes it back.
 */
#ifndef RTL_BASE_TASKS_H
#define RTL_BASE_TASKS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { RTL_MOST_TASKS = 16, RTL_MOST_TASK_THREADS = 8 };

/* Threads count from 0, which is the caller's. */
typedef void rtl_task(void *context, size_t slot, size_t thread);

struct rtl_tasks {
    rtl_task *work;
    void *context;
    size_t slots, most_threads;
    size_t added, begun, taken;
    bool is_done[RTL_MOST_TASKS], is_stopping;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_result;
    pthread_t threads[RTL_MOST_TASK_THREADS];
    size_t thread_count, threads_begun;
};

/* Threads start when there is work for them. Without any, a task is done when it is taken. */
void rtl_tasks_open(struct rtl_tasks *tasks, rtl_task *work, void *context);
/* Drops the tasks that have not begun, and waits for the others. Accepts a zeroed one. */
void rtl_tasks_close(struct rtl_tasks *tasks);

static inline size_t rtl_tasks_pending(const struct rtl_tasks *tasks)
{
    return tasks->added - tasks->taken;
}

static inline bool rtl_tasks_are_full(const struct rtl_tasks *tasks)
{
    return rtl_tasks_pending(tasks) == tasks->slots;
}

/* The slot to fill next. Neither of these may be called while the tasks are full. */
static inline size_t rtl_tasks_next_slot(const struct rtl_tasks *tasks)
{
    return tasks->added % tasks->slots;
}

void rtl_tasks_add(struct rtl_tasks *tasks);

/* The slot of the oldest task, once that is done. The caller does other tasks meanwhile. */
size_t rtl_tasks_take(struct rtl_tasks *tasks);

#endif
