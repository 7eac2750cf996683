/* A running job, read from its spools with no lock and no write. */
#include "collector/sinks/live/view.h"

#include "analysis/collective.h"
#include "collector/decoder/decoder.h"
#include "collector/job/spools.h"
#include "spool/system.h"
#include "text/escape.h"

#include <dirent.h>
#include <sys/mman.h>

bool view_open(struct view *view, const char *folder, const struct spool_job *job,
               struct rtl_error *err)
{
    *view = (struct view){.job = job, .maps_job = !job};
    snprintf(view->folder, sizeof view->folder, "%s", folder);
    if (!job && !(view->job = folder_map_to_read(folder, err)))
        return false;
    snprintf(view->output, sizeof view->output, "%.*s", (int)sizeof view->output - 1,
             view->job->output);
    snprintf(view->command, sizeof view->command, "%.*s", (int)sizeof view->command - 1,
             view->job->command);
    view_refresh(view);
    return true;
}

static void close_process(struct view_process *process)
{
    if (process->header)
        munmap((void *)process->header, spool_bytes(process->block_limit));
    if (process->fd >= 0)
        close(process->fd);
}

static void add_process(struct view *view, int folder, const char *file)
{
    struct view_process process = {.fd = -1};
    for (size_t i = 0; i < view->processes.count; i++)
        if (strcmp(view->processes.items[i].file, file) == 0)
            return;
    if (memccpy(process.file, file, '\0', sizeof process.file))
        process.fd = openat(folder, file, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    process.header = spool_map(process.fd, PROT_READ, &process.block_limit);
    if (!process.header || !RTL_PUSH(&view->processes, process))
        close_process(&process);
}

static int by_rank(const void *left, const void *right)
{
    const struct spool_header *a = ((const struct view_process *)left)->header,
                              *b = ((const struct view_process *)right)->header;
    return a->rank != b->rank ? RTL_ORDER(a->rank, b->rank)
                              : RTL_ORDER(a->process_id, b->process_id);
}

void view_refresh(struct view *view)
{
    DIR *listing = opendir(view->folder);
    size_t kept = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (rtl_has_suffix(entry->d_name, SPOOL_SUFFIX))
            add_process(view, dirfd(listing), entry->d_name);
    if (listing)
        closedir(listing);
    for (size_t i = 0; i < view->processes.count; i++) {
        struct view_process process = view->processes.items[i];
        const struct spool_header *header = process.header;
        struct stat file;
        process.lives =
            !header->ended && (spool_file_is_locked(process.fd) ||
                               (header->birth && header->birth == spool_birth_of(header->pid)));
        if (fstat(process.fd, &file) != 0 || file.st_size < SPOOL_BLOCK_BYTES ||
            !(file.st_nlink || process.lives)) {
            close_process(&process);
            continue;
        }
        process.block_count =
            (uint32_t)RTL_MIN(file.st_size / SPOOL_BLOCK_BYTES - 1, process.block_limit);
        view->processes.items[kept++] = process;
    }
    view->processes.count = kept;
    RTL_SORT(&view->processes, by_rank);
    names_read_more(&view->names, view->folder);
}

void view_close(struct view *view)
{
    for (size_t i = 0; i < view->processes.count; i++)
        close_process(&view->processes.items[i]);
    if (view->job && view->maps_job)
        munmap((void *)view->job, sizeof *view->job);
    free(view->processes.items);
    names_free(&view->names);
}

static const struct spool_block *block_of(const struct view_process *process, uint32_t index)
{
    return spool_block_at((struct spool_header *)process->header, index);
}

static int by_queue_and_age(const void *left, const void *right)
{
    const struct view_block *a = left, *b = right;
    if (a->process != b->process)
        return RTL_ORDER(a->process, b->process);
    return a->gpu != b->gpu       ? RTL_ORDER(a->gpu, b->gpu)
           : a->queue != b->queue ? RTL_ORDER(a->queue, b->queue)
                                  : RTL_ORDER(a->serial, b->serial);
}

void view_list_blocks(const struct view *view, struct view_blocks *blocks)
{
    blocks->count = 0;
    for (size_t at = 0; at < view->processes.count; at++) {
        const struct view_process *process = &view->processes.items[at];
        for (uint32_t i = 0; i < process->block_count; i++) {
            const struct spool_block *block = block_of(process, i);
            const uint64_t first_id = __atomic_load_n(&block->first_id, __ATOMIC_ACQUIRE);
            const uint8_t state = process->header->states[i];
            const uint32_t count = decoder_used_bytes(block) / sizeof(struct spool_kernel);
            /* The collector frees a dead process's blocks as they are. */
            if (state != SPOOL_CLAIMED && block->kind == SPOOL_BLOCK_KERNELS && count &&
                block->serial && (uint32_t)block->gpu < SPOOL_MAX_GPUS &&
                !RTL_PUSH(blocks,
                          (struct view_block){block, process, first_id, block->earlier_records,
                                              block->serial, count, block->gpu, block->queue,
                                              state == SPOOL_OPEN || !process->lives}))
                break;
        }
    }
    RTL_SORT(blocks, by_queue_and_age);
}

bool view_read_kernel(const struct view_block *block, uint32_t index, struct view_kernel *kernel)
{
    const struct spool_kernel *record = (const struct spool_kernel *)block->block->data + index;
    const enum spool_kernel_state state =
        atomic_load_explicit(&record->state, memory_order_acquire);
    *kernel = (struct view_kernel){block->first_id + index,
                                   record->symbol_id,
                                   record->origin.range_id,
                                   record->origin.time_ns,
                                   record->start_ns,
                                   record->end_ns,
                                   (int32_t)record->origin.tid,
                                   state,
                                   record->origin.site,
                                   0};
    if (index && record->flags & SPOOL_JOINS_BATCH) {
        kernel->symbol = VIEW_BATCH;
        kernel->joined = record->joined;
        if (record->joined > 1 && record[-1].state == SPOOL_TIMED)
            kernel->start_ns = RTL_MIN(kernel->start_ns, record[-1].end_ns);
    }
    if (state == SPOOL_TIMED && !(kernel->start_ns >= 0 && kernel->start_ns <= kernel->end_ns))
        kernel->state = SPOOL_BAD_STAMPS;
    kernel->launch_ns = RTL_MAX(kernel->launch_ns, 0);
    __asm__ volatile("" ::: "memory");
    return __atomic_load_n(&block->block->first_id, __ATOMIC_ACQUIRE) == block->first_id;
}

const char *view_kernel_name(const struct view *view, uint64_t symbol)
{
    const char *name = symbol == VIEW_BATCH ? NAME_OF_A_BATCH : names_find(&view->names, symbol);
    return name ? name : SPOOL_UNKNOWN_KERNEL;
}

static void take_kernel(struct view_queue *queue, const struct view_kernel *kernel,
                        uint64_t *last_symbol)
{
    if (kernel->state == SPOOL_TIMED && !queue->in_flight) {
        memmove(queue->finished + 1, queue->finished, sizeof queue->finished - sizeof *kernel);
        queue->finished[0] = *kernel;
        queue->finished_count = RTL_MIN(queue->finished_count + 1, (size_t)VIEW_NEIGHBOURS);
    }
    if (kernel->state != SPOOL_IN_FLIGHT)
        return;
    if (!queue->in_flight)
        queue->since_ns = RTL_MAX(kernel->launch_ns, queue->finished[0].end_ns);
    if (queue->in_flight < RTL_COUNT(queue->flights))
        queue->flights[queue->in_flight] = *kernel;
    queue->in_flight++;
    if (!queue->collective && kernel->symbol != *last_symbol &&
        rtl_is_collective(view_kernel_name(queue->view, kernel->symbol)))
        queue->collective = kernel->symbol;
    *last_symbol = kernel->symbol;
}

void view_add_queues(const struct view *view, struct view_queues *queues)
{
    struct view_blocks blocks = {0};
    uint64_t last_symbol = 0;
    view_list_blocks(view, &blocks);
    for (size_t at = 0; at < blocks.count; at++) {
        const struct view_block *block = &blocks.items[at];
        if (!at || !view_same_queue(block, block - 1)) {
            last_symbol = 0;
            if (!RTL_PUSH(queues, (struct view_queue){view, block->process, block->gpu,
                                                      .queue = block->queue}))
                break;
        }
        struct view_kernel kernel;
        for (uint32_t i = block->may_have_flights
                              ? 0
                              : block->count - RTL_MIN(block->count, (uint32_t)VIEW_NEIGHBOURS);
             i < block->count && view_read_kernel(block, i, &kernel); i++)
            if (block->may_have_flights || kernel.state != SPOOL_IN_FLIGHT)
                take_kernel(&queues->items[queues->count - 1], &kernel, &last_symbol);
    }
    free(blocks.items);
}

char *view_range_in(const struct spool_block *block, uint64_t id)
{
    const size_t before_text = sizeof(struct spool_span) + sizeof(uint64_t);
    const struct spool_record *record = NULL;
    struct decoder decoder = decoder_of(block);
    uint32_t start = 0;
    if (block->kind != SPOOL_BLOCK_EVENTS || id - block->first_id >= SPOOL_IDS_PER_BLOCK)
        return NULL;
    for (uint64_t each = block->first_id; each <= id; each++) {
        start = decoder.at;
        if (!(record = decoder_next_record(&decoder)))
            return NULL;
    }
    const uint32_t at = decoder.at;
    return record && record->type == SPOOL_RECORD_RANGE && at > start + before_text &&
                   at <= SPOOL_DATA_BYTES
               ? strndup((const char *)record + before_text, at - start - before_text)
               : NULL;
}

char *view_range_text(const struct view_process *process, uint64_t id)
{
    char *text = NULL;
    for (uint32_t i = 0; !text && i < process->block_count; i++)
        text = view_range_in(block_of(process, i), id);
    return text;
}
