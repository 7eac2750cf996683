/* One task at a time on another thread, which the first task starts. */
#include "base/worker.h"

static void *serve(void *argument)
{
    struct rtl_worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (worker->task || !worker->stopping) {
        if (!worker->task) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        worker->task(worker->context);
        pthread_mutex_lock(&worker->lock);
        worker->task = NULL;
        pthread_cond_signal(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

void rtl_worker_begin(struct rtl_worker *worker, void (*task)(void *context), void *context)
{
    if (!worker->started) {
        *worker = (struct rtl_worker){.lock = PTHREAD_MUTEX_INITIALIZER,
                                      .changed = PTHREAD_COND_INITIALIZER};
        worker->started = pthread_create(&worker->thread, NULL, serve, worker) == 0;
    }
    if (!worker->started) {
        task(context);
        return;
    }
    pthread_mutex_lock(&worker->lock);
    worker->task = task;
    worker->context = context;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void rtl_worker_wait(struct rtl_worker *worker)
{
    if (!worker->started)
        return;
    pthread_mutex_lock(&worker->lock);
    while (worker->task)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

void rtl_worker_stop(struct rtl_worker *worker)
{
    if (!worker->started)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    worker->started = false;
}
