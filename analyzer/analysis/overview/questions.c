/* What an overview is asked: the bars of a window, the totals of an area, and the next event. */
#include "analysis/overview/overview.h"

#include "analysis/intervals.h"

/* As a selection has it. */
static bool is_inside(struct rtl_area area, int64_t start_ns, int64_t end_ns)
{
    return start_ns < area.end_ns && (end_ns > area.start_ns || start_ns >= area.start_ns);
}

/* A chunk may end with an instant, which is inside where the chunk's end is not. */
static bool may_be_inside(struct rtl_area area, const struct rtl_packed_chunk *chunk)
{
    return chunk->all.start_ns < area.end_ns && chunk->all.end_ns >= area.start_ns;
}

struct drawing {
    struct rtl_area area;
    int64_t grain_ns;
    struct rtl_bar_visitor visitor;
    size_t track, row;
    struct rtl_bar open;
};

static void close_bar(struct drawing *drawing)
{
    if (drawing->open.events)
        drawing->visitor.visit(drawing->visitor.context, drawing->track, drawing->row,
                               &drawing->open);
    drawing->open.events = 0;
}

static void draw(struct drawing *drawing, const struct rtl_bar *bar)
{
    struct rtl_bar *open = &drawing->open;
    if (open->events && open->events < INT32_MAX &&
        RTL_MAX(bar->end_ns, open->end_ns) - RTL_MIN(bar->start_ns, open->start_ns) <
            drawing->grain_ns) {
        rtl_bar_join(open, bar);
    } else {
        close_bar(drawing);
        *open = *bar;
    }
}

static void draw_chunk(struct drawing *drawing, const struct rtl_packed_chunk *chunk)
{
    struct rtl_stroke strokes[RTL_CHUNK_EVENTS];
    if (chunk->all.end_ns - chunk->all.start_ns < drawing->grain_ns) {
        draw(drawing, &chunk->all);
        return;
    }
    rtl_chunk_unpack(chunk, strokes);
    for (size_t i = 0; i < chunk->all.events; i++) {
        const struct rtl_bar bar = rtl_bar_of(strokes[i]);
        if (is_inside(drawing->area, bar.start_ns, bar.end_ns))
            draw(drawing, &bar);
    }
}

void rtl_overview_bars(const struct rtl_overview *overview, struct rtl_area area, unsigned kinds,
                       int64_t grain_ns, struct rtl_bar_visitor visitor)
{
    struct drawing drawing = {area, grain_ns, .visitor = visitor};
    for (drawing.track = area.first; drawing.track < area.end; drawing.track++) {
        const struct rtl_overview_track *track = &overview->tracks.items[drawing.track];
        if (!(kinds & RTL_TRACKS_OF(track->place.kind)))
            continue;
        for (drawing.row = 0; drawing.row < track->rows.count; drawing.row++) {
            const struct rtl_packed_row *row = &track->rows.items[drawing.row];
            for (size_t i = 0; i < row->chunks.count; i++)
                if (may_be_inside(area, &row->chunks.items[i]))
                    draw_chunk(&drawing, &row->chunks.items[i]);
            close_bar(&drawing);
        }
    }
}

static void count_bar(void *context, size_t track, size_t row, const struct rtl_bar *bar)
{
    (void)track, (void)row;
    *(int64_t *)context += bar->events;
}

/* The grain keeps all but long chunks packed, and those that reach far out are few. */
int64_t rtl_overview_count(const struct rtl_overview *overview, struct rtl_area area,
                           unsigned kinds)
{
    int64_t count = 0;
    rtl_overview_bars(overview, area, kinds, (area.end_ns - area.start_ns) / 16,
                      (struct rtl_bar_visitor){count_bar, &count});
    return count;
}

struct totalling {
    const struct rtl_overview *overview;
    struct rtl_area area;
    struct rtl_area_totals *totals;
    struct rtl_intervals busy;
    bool out_of_memory;
};

static void add_to_totals(void *context, size_t track, size_t row, const struct rtl_bar *bar)
{
    (void)track, (void)row;
    struct totalling *totalling = context;
    struct rtl_label_total *total = &totalling->totals->by_label[bar->label];
    total->events++;
    total->ns = rtl_add_capped(total->ns, bar->busy_ns);
    total->longest_ns = RTL_MAX(total->longest_ns, bar->busy_ns);
    if (totalling->overview->labels.items[bar->label].is_busy)
        totalling->out_of_memory |=
            !rtl_intervals_add(&totalling->busy, RTL_MAX(bar->start_ns, totalling->area.start_ns),
                               RTL_MIN(bar->end_ns, totalling->area.end_ns));
}

static bool share_a_group(const struct rtl_overview_track *a, const struct rtl_overview_track *b)
{
    return a->run == b->run && strcmp(a->place.group, b->place.group) == 0;
}

bool rtl_overview_total(const struct rtl_overview *overview, struct rtl_area area,
                        struct rtl_area_totals *totals)
{
    const struct rtl_overview_track *tracks = overview->tracks.items;
    struct totalling totalling = {overview, area, .totals = totals};
    totals->by_label = calloc(overview->labels.count + 1, sizeof *totals->by_label);
    totals->busy_ns = calloc(overview->tracks.count + 1, sizeof *totals->busy_ns);
    if (!totals->by_label || !totals->busy_ns)
        return false;
    unsigned kinds = RTL_ALL_TRACKS;
    for (size_t i = area.first; i < area.end; i++)
        kinds = tracks[i].place.kind == RTL_TRACK_STREAM ? RTL_TRACKS_OF(RTL_TRACK_STREAM) : kinds;
    for (struct rtl_area group = area; group.first < area.end; group.first = group.end) {
        group.end = group.first + 1;
        while (group.end < area.end && share_a_group(&tracks[group.first], &tracks[group.end]))
            group.end++;
        rtl_overview_bars(overview, group, kinds, 0,
                          (struct rtl_bar_visitor){add_to_totals, &totalling});
        totalling.out_of_memory |=
            !rtl_intervals_length(&totalling.busy, &totals->busy_ns[group.first]);
        rtl_intervals_free(&totalling.busy);
        totalling.busy = (struct rtl_intervals){0};
    }
    return !totalling.out_of_memory;
}

/* Whether `a` comes before `b` on the search's way. */
static bool is_before(const struct rtl_search *search, const struct rtl_spot *a,
                      const struct rtl_spot *b)
{
    const int order = a->stroke.start_ns != b->stroke.start_ns
                          ? RTL_ORDER(a->stroke.start_ns, b->stroke.start_ns)
                      : a->track != b->track ? RTL_ORDER(a->track, b->track)
                                             : RTL_ORDER(a->row, b->row);
    return search->backwards ? order > 0 : order < 0;
}

static void find_in_row(const struct rtl_packed_row *row, const struct rtl_search *search,
                        struct rtl_spot spot, struct rtl_spot *best)
{
    struct rtl_stroke strokes[RTL_CHUNK_EVENTS];
    for (size_t at = 0; at < row->chunks.count; at++) {
        const struct rtl_packed_chunk *chunk =
            &row->chunks.items[search->backwards ? row->chunks.count - 1 - at : at];
        const int64_t from_ns = search->from.stroke.start_ns, best_ns = best->stroke.start_ns;
        if (chunk->all.end_ns < RTL_MIN(from_ns, best_ns) ||
            chunk->all.start_ns > RTL_MAX(from_ns, best_ns))
            continue;
        rtl_chunk_unpack(chunk, strokes);
        for (size_t i = 0; i < chunk->all.events; i++) {
            spot.stroke = strokes[i];
            if ((!search->matches || search->matches[spot.stroke.label]) &&
                is_before(search, &search->from, &spot) && is_before(search, &spot, best))
                *best = spot;
        }
    }
}

bool rtl_overview_find(const struct rtl_overview *overview, const struct rtl_search *search,
                       struct rtl_spot *found)
{
    *found = (struct rtl_spot){{.start_ns = search->backwards ? INT64_MIN : INT64_MAX},
                               .track = SIZE_MAX};
    for (size_t track = 0; track < overview->tracks.count; track++)
        for (size_t row = 0; row < overview->tracks.items[track].rows.count; row++)
            if (!search->in_its_row || (track == search->from.track && row == search->from.row))
                find_in_row(&overview->tracks.items[track].rows.items[row], search,
                            (struct rtl_spot){.track = track, .row = row}, found);
    return found->track != SIZE_MAX;
}
