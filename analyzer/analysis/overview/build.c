/* Puts events into the tracks and rows of an overview. */
#include "analysis/overview/overview.h"

#include "text/shorten.h"

enum { MOST_UNPLACED = 1 << 14, MOST_ROWS = 200, MOST_STREAM_ROWS = 32, SHORT_NAME = 64 };

bool rtl_overview_track(struct rtl_overview *overview, const struct rtl_place *place,
                        uint32_t *track)
{
    rtl_str id;
    if (!place->key || !rtl_strtab_intern(&overview->keys, place->key, strlen(place->key), &id))
        return false;
    *track = (uint32_t)overview->first_of_run + id - 1;
    return *track < overview->tracks.count ||
           RTL_PUSH(&overview->tracks,
                    (struct rtl_overview_track){.place = *place, .run = overview->runs});
}

bool rtl_overview_label(struct rtl_overview *overview, struct rtl_label label, uint32_t *index)
{
    struct rtl_arena scratch = {0};
    const char *key = rtl_arena_format(&scratch, "%s\n%s", label.category, label.name);
    rtl_str id = 0;
    const bool ok = key && rtl_strtab_intern(&overview->label_keys, key, strlen(key), &id);
    rtl_arena_free(&scratch);
    if (!ok)
        return false;
    *index = id - 1;
    label.name = label.short_name =
        rtl_strtab_text(&overview->label_keys, id) + strlen(label.category) + 1;
    return *index < overview->labels.count || RTL_PUSH(&overview->labels, label);
}

/* A GPU stamps a kernel's start a little before the end of the last, which is no overlap. */
static bool fits(const struct rtl_packed_row *row, struct rtl_stroke stroke, bool is_on_gpu)
{
    const int64_t shorter_ns =
        RTL_MIN(stroke.end_ns - stroke.start_ns, row->last.end_ns - row->last.start_ns);
    return stroke.start_ns > row->last.start_ns &&
           stroke.start_ns >= row->last.end_ns - (is_on_gpu ? shorter_ns / 4 : 0);
}

/* The first row that is free, which for nested slices is their depth. The last takes the rest. */
static bool place(struct rtl_overview *overview, struct rtl_overview_track *track,
                  struct rtl_stroke stroke)
{
    const bool is_on_gpu = track->place.kind == RTL_TRACK_STREAM;
    const size_t last = is_on_gpu ? MOST_STREAM_ROWS - 1 : MOST_ROWS - 1;
    size_t row = 0;
    while (row < RTL_MIN(track->rows.count, last) &&
           !fits(&track->rows.items[row], stroke, is_on_gpu))
        row++;
    return RTL_EXTEND(&track->rows, row + 1) &&
           rtl_row_add(&track->rows.items[row], &overview->store, stroke);
}

static int outermost_first(const void *left, const void *right)
{
    const struct rtl_stroke *a = left, *b = right;
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                      : RTL_ORDER(b->end_ns, a->end_ns);
}

static bool place_first(struct rtl_overview *overview, struct rtl_overview_track *track,
                        size_t count)
{
    bool ok = true;
    RTL_SORT(&track->unplaced, outermost_first);
    for (size_t i = 0; ok && i < count; i++)
        ok = place(overview, track, track->unplaced.items[i]);
    track->unplaced.count -= count;
    if (track->unplaced.count)
        memmove(track->unplaced.items, track->unplaced.items + count,
                track->unplaced.count * sizeof *track->unplaced.items);
    return ok;
}

bool rtl_overview_add(struct rtl_overview *overview, uint32_t index, struct rtl_stroke stroke,
                      bool may_place)
{
    struct rtl_overview_track *track = &overview->tracks.items[index];
    track->events++;
    overview->labels.items[stroke.label].events++;
    return RTL_PUSH(&track->unplaced, stroke) &&
           (!may_place || track->unplaced.count < MOST_UNPLACED ||
            place_first(overview, track, MOST_UNPLACED * 3 / 4));
}

static int by_time(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_level *)left)->time_ns,
                     ((const struct rtl_level *)right)->time_ns);
}

static bool end_track(struct rtl_overview *overview, struct rtl_overview_track *track,
                      int64_t origin_ns)
{
    bool ok = place_first(overview, track, track->unplaced.count);
    free(track->unplaced.items);
    memset(&track->unplaced, 0, sizeof track->unplaced);
    for (size_t at = 0; ok && at < track->rows.count; at++) {
        struct rtl_packed_row *row = &track->rows.items[at];
        ok = rtl_row_pack(row, &overview->store);
        for (size_t i = 0; i < row->chunks.count; i++) {
            struct rtl_bar *all = &row->chunks.items[i].all;
            all->start_ns -= origin_ns;
            all->end_ns -= origin_ns;
            overview->end_ns = RTL_MAX(overview->end_ns, all->end_ns);
        }
    }
    RTL_SORT(&track->levels, by_time);
    for (size_t i = 0; i < track->levels.count; i++)
        track->levels.items[i].time_ns -= origin_ns;
    return ok;
}

/* A profile has idle threads and helpers, which must not hide those that launch. */
static bool weigh_threads(struct rtl_overview_track *tracks, size_t count)
{
    struct rtl_map threads = {0}, processes = {0};
    bool ok = true;
    for (int pass = 0; pass < 2; pass++) {
        for (struct rtl_overview_track *track = tracks; ok && track < tracks + count; track++) {
            const struct rtl_place *place = &track->place;
            const uint32_t process = (uint32_t)place->owner;
            if (!place->is_on_host)
                continue;
            uint64_t *of_thread =
                         rtl_map_at(&threads, rtl_map_pair(process, (uint32_t)place->number)),
                     *of_process = rtl_map_at(&processes, process);
            if (!(ok = of_thread && of_process))
                break;
            const uint64_t events =
                pass || place->kind == RTL_TRACK_PYTHON ? 0 : (uint64_t)track->events;
            track->thread_events = (int64_t)(*of_thread += events);
            track->process_events = (int64_t)(*of_process += events);
        }
    }
    rtl_map_free(&threads);
    rtl_map_free(&processes);
    return ok;
}

static void find_idle_gpus(struct rtl_overview_track *tracks, size_t count)
{
    for (struct rtl_overview_track *track = tracks; track < tracks + count; track++) {
        track->is_of_idle_gpu = !track->place.is_on_host && track->place.kind == RTL_TRACK_COUNTER;
        for (size_t i = 0; track->is_of_idle_gpu && i < count; i++)
            track->is_of_idle_gpu = tracks[i].place.kind != RTL_TRACK_STREAM ||
                                    tracks[i].place.owner != track->place.owner;
    }
}

bool rtl_overview_end_run(struct rtl_overview *overview, int64_t origin_ns)
{
    const size_t count = overview->tracks.count - overview->first_of_run;
    bool ok = !count || weigh_threads(overview->tracks.items + overview->first_of_run, count);
    if (count)
        find_idle_gpus(overview->tracks.items + overview->first_of_run, count);
    for (size_t i = overview->first_of_run; ok && i < overview->tracks.count; i++)
        ok = end_track(overview, &overview->tracks.items[i], origin_ns);
    rtl_strtab_free(&overview->keys);
    overview->first_of_run = overview->tracks.count;
    overview->runs++;
    return ok;
}

/* All GPUs come first, so that ranks and runs lie side by side. */
static int in_page_order(const void *left, const void *right)
{
    const struct rtl_overview_track *one = left, *other = right;
    const struct rtl_place *a = &one->place, *b = &other->place;
    const int orders[] = {RTL_ORDER(one->is_of_idle_gpu, other->is_of_idle_gpu),
                          RTL_ORDER(a->is_on_host, b->is_on_host),
                          RTL_ORDER(one->run, other->run),
                          RTL_ORDER(a->rank, b->rank),
                          RTL_ORDER(other->process_events, one->process_events),
                          RTL_ORDER(a->owner, b->owner),
                          RTL_ORDER(other->thread_events, one->thread_events),
                          RTL_ORDER(a->number, b->number),
                          RTL_ORDER(a->kind, b->kind)};
    for (size_t i = 0; i < RTL_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->key, b->key);
}

/* Only kernels' names are signatures, which can be folded. */
static bool shorten_names(struct rtl_overview *overview)
{
    struct rtl_label *labels = overview->labels.items;
    const char **names = (const char **)calloc(overview->labels.count + 1, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; names && i < overview->labels.count; i++)
        if (labels[i].is_busy)
            names[count++] = labels[i].name;
    const bool ok = names && rtl_shorten_names(&overview->arena, names, count, SHORT_NAME);
    for (size_t i = overview->labels.count; ok && i--;)
        if (labels[i].is_busy)
            labels[i].short_name = names[--count];
    free((void *)names);
    return ok;
}

bool rtl_overview_finish(struct rtl_overview *overview)
{
    RTL_SORT(&overview->tracks, in_page_order);
    return shorten_names(overview);
}

void rtl_overview_free(struct rtl_overview *overview)
{
    for (size_t i = 0; i < overview->tracks.count; i++) {
        struct rtl_overview_track *track = &overview->tracks.items[i];
        for (size_t row = 0; row < track->rows.count; row++)
            rtl_row_free(&track->rows.items[row]);
        free(track->rows.items);
        free(track->levels.items);
        free(track->unplaced.items);
    }
    free(overview->tracks.items);
    free(overview->labels.items);
    rtl_strtab_free(&overview->keys);
    rtl_strtab_free(&overview->label_keys);
    rtl_arena_free(&overview->store.heap);
    rtl_arena_free(&overview->arena);
}
