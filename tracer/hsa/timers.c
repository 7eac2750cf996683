/* The signals with which we time kernels, pooled a page at a time. */
#include "hsa/timers.h"

#include "core/common.h"

#include <stdlib.h>

enum { MOST_PAGES = 2048 }; /* one and a half million kernels in flight */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* nothing is called under it */
static struct timer_page *spare;
static atomic_uint page_count;

amd_signal_t *timer_new(void)
{
    hsa_signal_t signal;
    hsa_status_t status = hsa.signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal);
    return status == HSA_STATUS_SUCCESS ? signal_of(signal) : NULL;
}

static void destroy_page(struct timer_page *page)
{
    for (size_t i = 0; page && i < SPOOL_KERNELS_PER_BLOCK && page->signals[i]; i++)
        hsa.signal_destroy(handle_of(page->signals[i]));
    free(page);
    page_count--;
}

static COLD struct timer_page *create_page(void)
{
    struct detour detour = detour_begin();
    struct timer_page *page = page_count++ < MOST_PAGES ? calloc(1, sizeof *page) : NULL;
    size_t made = 0;
    while (page && made < SPOOL_KERNELS_PER_BLOCK && (page->signals[made] = timer_new()))
        made++;
    if (made < SPOOL_KERNELS_PER_BLOCK) {
        destroy_page(page);
        page = NULL;
    }
    detour_end(detour);
    return page;
}

static struct timer_page *take_spare(void)
{
    pthread_mutex_lock(&lock);
    struct timer_page *page = spare;
    if (page)
        spare = page->next;
    pthread_mutex_unlock(&lock);
    return page;
}

struct timer_page *timers_take(void)
{
    struct timer_page *page = take_spare();
    return page ? page : create_page();
}

void timers_give_back(struct timer_page *page)
{
    pthread_mutex_lock(&lock);
    page->next = spare;
    spare = page;
    pthread_mutex_unlock(&lock);
}

void timers_keep_spare(void)
{
    pthread_mutex_lock(&lock);
    bool has_spare = spare;
    pthread_mutex_unlock(&lock);
    struct timer_page *page = has_spare ? NULL : create_page();
    if (page)
        timers_give_back(page);
}

void timers_destroy_spare(void)
{
    for (struct timer_page *page; (page = take_spare());)
        destroy_page(page);
}
