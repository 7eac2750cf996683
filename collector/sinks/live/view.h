/*
 * A running job, read from its spools with no lock and no write. The program changes them
 * meanwhile, so a view may be a moment late, and trusts no number in them.
 */
#ifndef RTL_COLLECTOR_SINKS_LIVE_VIEW_H
#define RTL_COLLECTOR_SINKS_LIVE_VIEW_H

#include "base/array.h"
#include "collector/sinks/live/names.h"
#include "spool/records.h"

#include <limits.h>

struct view_process {
    const struct spool_header *header;
    int fd;
    uint32_t block_limit, block_count;
    bool lives;
    char file[32];
};

struct view {
    char folder[PATH_MAX];
    const struct spool_job *job;
    char output[PATH_MAX], command[sizeof((struct spool_job *)0)->command];
    bool maps_job;
    RTL_ARRAY(struct view_process) processes;
    struct names names;
};

/* A collector passes its own `job`, since closing that file would drop its lock. Others pass NULL.
 */
bool view_open(struct view *view, const char *folder, const struct spool_job *job,
               struct rtl_error *err);
void view_refresh(struct view *view); /* its processes and names */
void view_close(struct view *view);

/* A block of kernels. One that was freed still holds them, until it is taken again. */
struct view_block {
    const struct spool_block *block;
    const struct view_process *process;
    uint64_t first_id, earlier_records;
    uint32_t serial, count;
    int32_t gpu, queue;
    bool may_have_flights;
};

struct view_blocks {
    struct view_block *items;
    size_t count, capacity;
};

/* Replaces the list with all the view's blocks, by process, queue and age. */
void view_list_blocks(const struct view *view, struct view_blocks *blocks);

static inline bool view_same_queue(const struct view_block *a, const struct view_block *b)
{
    return a->process == b->process && a->gpu == b->gpu && a->queue == b->queue;
}

#define VIEW_BATCH (UINT64_C(1) << 55) /* in place of a symbol */

struct view_kernel {
    uint64_t id, symbol, range;
    int64_t launch_ns, start_ns, end_ns;
    int32_t tid;
    enum spool_kernel_state state;
    uint32_t site;
    uint32_t joined; /* if it is part of a batch, for how many kernels it stands; else 0 */
};

/* False if the block has since been taken again. */
bool view_read_kernel(const struct view_block *block, uint32_t index, struct view_kernel *kernel);

/* Never NULL. The view keeps it. */
const char *view_kernel_name(const struct view *view, uint64_t symbol);

enum { VIEW_NEIGHBOURS = 3 };

struct view_queue {
    const struct view *view;
    const struct view_process *process;
    int32_t gpu, queue;
    size_t in_flight, finished_count;
    struct view_kernel flights[1 + VIEW_NEIGHBOURS]; /* the oldest first */
    struct view_kernel finished[VIEW_NEIGHBOURS];    /* the latest first */
    int64_t since_ns;    /* when the oldest in flight could have started */
    uint64_t collective; /* the symbol of the first such kernel in flight, or 0 */
};

struct view_queues {
    struct view_queue *items;
    size_t count, capacity;
};

/* Adds each queue that has launched a kernel. They last until the view is refreshed. */
void view_add_queues(const struct view *view, struct view_queues *queues);

/* The text of a range that is still in a spool, for the caller to free; or NULL. */
char *view_range_text(const struct view_process *process, uint64_t id);

/* The same from one block. */
char *view_range_in(const struct spool_block *block, uint64_t id);

#endif
