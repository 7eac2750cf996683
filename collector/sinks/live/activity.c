/* What the GPUs of running jobs did lately, from frequent looks at their spools. */
#include "collector/sinks/live/activity.h"

#include "spool/system.h"

/* Launches are counted from a queue's first. */
struct activity_cursor {
    const struct spool_header *process;
    int32_t gpu, queue;
    uint64_t next, launched;
};

struct activity_tally {
    const struct view *view;
    uint64_t symbol;
    int32_t gpu;
    int64_t calls, ns;
};

/* What a queue did before we came is not counted; a queue that is younger is counted whole. */
static struct activity_cursor *cursor_for(struct activity *activity, const struct view_block *first,
                                          const struct view_block *last, bool is_old)
{
    for (struct activity_cursor *each = activity->cursors.items;
         each && each < activity->cursors.items + activity->cursors.count; each++)
        if (each->process == first->process->header && each->gpu == first->gpu &&
            each->queue == first->queue)
            return each;
    is_old |= first->serial > 1;
    return RTL_PUSH(&activity->cursors,
                    (struct activity_cursor){first->process->header, first->gpu, first->queue,
                                             first->earlier_records,
                                             is_old ? last->earlier_records + last->count : 0})
               ? &activity->cursors.items[activity->cursors.count - 1]
               : NULL;
}

static void count_kernel(struct activity *activity, const struct view *view, int32_t gpu,
                         const struct view_kernel *kernel)
{
    struct activity_gpu *use = &activity->gpus[gpu];
    if (kernel->state != SPOOL_TIMED || kernel->end_ns < activity->frame_start_ns)
        return;
    uint64_t *place = rtl_map_at(&activity->tally_places,
                                 ((uintptr_t)view << 17) + (kernel->symbol << 8) + (uint32_t)gpu);
    if (place && !*place &&
        RTL_PUSH(&activity->tallies, (struct activity_tally){view, kernel->symbol, .gpu = gpu}))
        *place = activity->tallies.count;
    if (!place || !*place ||
        !RTL_PUSH(&use->work, (struct rtl_interval){kernel->start_ns, kernel->end_ns}))
        return;
    const uint32_t kernels = RTL_MAX(kernel->joined, 1U);
    use->launches += kernels - 1;
    activity->tallies.items[*place - 1].calls += kernels;
    activity->tallies.items[*place - 1].ns +=
        RTL_MIN(kernel->end_ns - kernel->start_ns, 3600 * SPOOL_SECOND);
    use->seen++;
}

static void follow_queue(struct activity *activity, const struct view *view,
                         const struct view_block *first, const struct view_block *last, bool is_old)
{
    struct activity_cursor *cursor = cursor_for(activity, first, last, is_old);
    struct activity_gpu *use = &activity->gpus[first->gpu];
    const uint64_t launched = last->earlier_records + last->count;
    if (!cursor)
        return;
    use->is_used = true;
    use->launches += launched - RTL_MIN(launched, cursor->launched);
    cursor->launched = RTL_MAX(launched, cursor->launched);
    for (const struct view_block *block = first; block <= last; block++) {
        const uint64_t start = block->earlier_records;
        struct view_kernel kernel;
        use->missed += is_old || start <= cursor->next ? 0 : start - cursor->next;
        for (cursor->next = RTL_MAX(cursor->next, start); cursor->next < start + block->count;
             cursor->next++) {
            if (!view_read_kernel(block, (uint32_t)(cursor->next - start), &kernel) ||
                (kernel.state == SPOOL_IN_FLIGHT && block->may_have_flights))
                return;
            count_kernel(activity, view, first->gpu, &kernel);
        }
    }
}

static void look_at(struct activity *activity, const struct view *view, bool is_old)
{
    view_list_blocks(view, &activity->blocks);
    const struct view_block *blocks = activity->blocks.items;
    for (size_t first = 0, end = 0; first < activity->blocks.count; first = end) {
        while (end < activity->blocks.count && view_same_queue(&blocks[first], &blocks[end]))
            end++;
        follow_queue(activity, view, &blocks[first], &blocks[end - 1], is_old);
    }
}

bool activity_add_job(struct activity *activity, const char *folder, struct rtl_error *err)
{
    for (size_t i = 0; i < activity->views.count; i++)
        if (strcmp(activity->views.items[i]->folder, folder) == 0)
            return true;
    struct view *view = calloc(1, sizeof *view);
    if (!view)
        return rtl_fail_memory(err);
    if (!activity->frame_start_ns)
        activity->frame_start_ns = spool_now();
    if (view_open(view, folder, NULL, err) &&
        (RTL_PUSH(&activity->views, view) || rtl_fail_memory(err))) {
        look_at(activity, view, true);
        return true;
    }
    view_close(view);
    free(view);
    return false;
}

void activity_look(struct activity *activity)
{
    for (size_t i = 0; i < activity->views.count; i++)
        look_at(activity, activity->views.items[i], false);
}

static double scale_of(const struct activity_gpu *use)
{
    return use->seen ? (double)(use->seen + use->missed) / (double)use->seen : 1;
}

static void sum_kernels(struct activity *activity)
{
    const size_t frame = activity->frames % ACTIVITY_FRAMES;
    for (size_t i = 0; i < activity->kernels.count; i++)
        activity->kernels.items[i].calls[frame] = activity->kernels.items[i].ns[frame] = 0;
    for (size_t i = 0; i < activity->tallies.count; i++) {
        const struct activity_tally *tally = &activity->tallies.items[i];
        const char *name = view_kernel_name(tally->view, tally->symbol);
        const double scale = scale_of(&activity->gpus[tally->gpu]);
        rtl_str id;
        if (!rtl_strtab_intern(&activity->names, name, strlen(name), &id) || !id ||
            !RTL_EXTEND(&activity->kernels, id))
            continue;
        struct activity_kernel *kernel = &activity->kernels.items[id - 1];
        kernel->name = rtl_strtab_text(&activity->names, id);
        kernel->calls[frame] += (int64_t)((double)tally->calls * scale);
        kernel->ns[frame] += (int64_t)((double)tally->ns * scale);
    }
    activity->tallies.count = 0;
    rtl_map_free(&activity->tally_places);
    activity->tally_places = (struct rtl_map){0};
    activity->kernel_ns = 0;
    for (size_t i = 0; i < activity->kernels.count; i++) {
        struct activity_kernel *kernel = &activity->kernels.items[i];
        kernel->all_calls = kernel->all_ns = 0;
        for (size_t each = 0; each < ACTIVITY_FRAMES; each++) {
            kernel->all_calls += kernel->calls[each];
            kernel->all_ns += kernel->ns[each];
        }
        activity->kernel_ns += kernel->all_ns;
    }
}

/* A kernel that is first in its queue is taken to be running. */
static void note_flights(struct activity *activity, const struct view *view, int64_t now_ns)
{
    struct view_queues queues = {0};
    view_add_queues(view, &queues);
    for (size_t i = 0; i < queues.count; i++) {
        const struct view_queue *queue = &queues.items[i];
        struct activity_gpu *use = &activity->gpus[queue->gpu];
        const char *product = names_find(&view->names, NAME_OF_GPU(queue->gpu));
        use->is_used = true;
        snprintf(use->product, sizeof use->product, "%s", product ? product : "");
        if (!queue->in_flight || !queue->process->lives ||
            !RTL_PUSH(&use->work, (struct rtl_interval){RTL_MIN(queue->since_ns, now_ns), now_ns}))
            continue;
        if (!use->in_flight || queue->since_ns < use->oldest.since_ns)
            use->oldest = *queue;
        use->in_flight += queue->in_flight;
    }
    free(queues.items);
}

static void end_frame_of(struct activity_gpu *use, struct rtl_interval frame)
{
    const double length_ns = (double)RTL_MAX(frame.end - frame.start, 1);
    const size_t joined = rtl_join_intervals(use->work.items, use->work.count);
    memmove(use->history, use->history + 1, sizeof use->history - sizeof *use->history);
    use->history[ACTIVITY_HISTORY - 1] = RTL_MIN(
        100 * scale_of(use) * (double)rtl_covered_by(use->work.items, joined, frame) / length_ns,
        100.0);
    use->frames++;
    use->launches_per_second = (double)use->launches * 1e9 / length_ns;
    use->work.count = use->launches = use->seen = use->missed = 0;
}

static bool has_process(const struct activity *activity, const struct spool_header *header)
{
    for (size_t i = 0; i < activity->views.count; i++)
        for (size_t at = 0; at < activity->views.items[i]->processes.count; at++)
            if (activity->views.items[i]->processes.items[at].header == header)
                return true;
    return false;
}

static void drop_what_has_ended(struct activity *activity)
{
    size_t kept = 0;
    for (size_t i = 0; i < activity->views.count; i++) {
        struct view *view = activity->views.items[i];
        if (!view->job->finished && access(view->folder, F_OK) == 0) {
            activity->views.items[kept++] = view;
            continue;
        }
        view_close(view);
        free(view);
    }
    activity->views.count = kept;
    kept = 0;
    for (size_t i = 0; i < activity->cursors.count; i++)
        if (has_process(activity, activity->cursors.items[i].process))
            activity->cursors.items[kept++] = activity->cursors.items[i];
    activity->cursors.count = kept;
}

void activity_end_frame(struct activity *activity)
{
    const struct rtl_interval frame = {activity->frame_start_ns, spool_now()};
    activity_look(activity);
    for (size_t i = 0; i < activity->views.count; i++)
        view_refresh(activity->views.items[i]);
    sum_kernels(activity);
    drop_what_has_ended(activity);
    for (size_t gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        activity->gpus[gpu].in_flight = 0;
    for (size_t i = 0; i < activity->views.count; i++)
        note_flights(activity, activity->views.items[i], frame.end);
    for (size_t gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        if (activity->gpus[gpu].is_used)
            end_frame_of(&activity->gpus[gpu], frame);
    activity->frame_start_ns = frame.end;
    activity->frames++;
}

void activity_free(struct activity *activity)
{
    for (size_t i = 0; i < activity->views.count; i++) {
        view_close(activity->views.items[i]);
        free(activity->views.items[i]);
    }
    for (size_t gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        free(activity->gpus[gpu].work.items);
    void *lists[] = {activity->views.items, activity->kernels.items, activity->cursors.items,
                     activity->tallies.items, activity->blocks.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_map_free(&activity->tally_places);
    rtl_strtab_free(&activity->names);
}
