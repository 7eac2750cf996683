/* Work on other threads whose results are taken in order. */
#include "base/tasks.h"

#include "base/array.h"
#include "base/parallel.h"

void rtl_tasks_open(struct rtl_tasks *tasks, rtl_task *work, void *context)
{
    enum { SLOTS_OF_A_THREAD = 4 };
    const size_t threads = RTL_MIN(rtl_processor_count(), (size_t)RTL_MOST_TASK_THREADS) - 1;
    *tasks = (struct rtl_tasks){
        .work = work,
        .context = context,
        .slots = threads ? RTL_MIN(SLOTS_OF_A_THREAD * (threads + 1), (size_t)RTL_MOST_TASKS) : 2,
        .most_threads = threads,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .has_result = PTHREAD_COND_INITIALIZER,
    };
}

/* Under the lock, which it leaves meanwhile. */
static void do_next(struct rtl_tasks *tasks, size_t thread)
{
    const size_t slot = tasks->begun++ % tasks->slots;
    pthread_mutex_unlock(&tasks->lock);
    tasks->work(tasks->context, slot, thread);
    pthread_mutex_lock(&tasks->lock);
    tasks->is_done[slot] = true;
    pthread_cond_signal(&tasks->has_result);
}

static void *serve(void *argument)
{
    struct rtl_tasks *tasks = argument;
    pthread_mutex_lock(&tasks->lock);
    for (const size_t thread = ++tasks->threads_begun; !tasks->is_stopping;) {
        if (tasks->begun < tasks->added)
            do_next(tasks, thread);
        else
            pthread_cond_wait(&tasks->has_work, &tasks->lock);
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

void rtl_tasks_add(struct rtl_tasks *tasks)
{
    pthread_mutex_lock(&tasks->lock);
    const size_t waiting = ++tasks->added - tasks->begun;
    pthread_cond_signal(&tasks->has_work);
    pthread_mutex_unlock(&tasks->lock);
    if (waiting < 2 || tasks->thread_count == tasks->most_threads)
        return;
    if (pthread_create(&tasks->threads[tasks->thread_count], NULL, serve, tasks) == 0)
        tasks->thread_count++;
    else
        tasks->most_threads = tasks->thread_count;
}

size_t rtl_tasks_take(struct rtl_tasks *tasks)
{
    const size_t slot = tasks->taken++ % tasks->slots;
    pthread_mutex_lock(&tasks->lock);
    while (!tasks->is_done[slot]) {
        if (tasks->begun < tasks->added)
            do_next(tasks, 0);
        else
            pthread_cond_wait(&tasks->has_result, &tasks->lock);
    }
    tasks->is_done[slot] = false;
    pthread_mutex_unlock(&tasks->lock);
    return slot;
}

void rtl_tasks_close(struct rtl_tasks *tasks)
{
    if (!tasks->thread_count)
        return;
    pthread_mutex_lock(&tasks->lock);
    tasks->is_stopping = true;
    pthread_cond_broadcast(&tasks->has_work);
    pthread_mutex_unlock(&tasks->lock);
    while (tasks->thread_count)
        pthread_join(tasks->threads[--tasks->thread_count], NULL);
}
