/* An overview, or a part of one, as tables. */
#include "sheets/page/columns.h"

#include <math.h>

static const struct rtl_column bar_columns[] = {
    NUMBER("track"), NUMBER("row"),    NUMBER("start"), NUMBER("duration"),
    NUMBER("label"), NUMBER("events"), NUMBER("busy")};

static void widen(void *context, size_t track, size_t row, const struct rtl_bar *bar)
{
    (void)track, (void)row;
    struct rtl_bar *all = context;
    all->start_ns = all->events ? RTL_MIN(all->start_ns, bar->start_ns) : bar->start_ns;
    all->end_ns = RTL_MAX(all->end_ns, bar->end_ns);
    all->events = 1;
}

void rtl_page_add_tracks(struct rtl_book *book, const struct rtl_overview *overview)
{
    static const struct rtl_column extent_columns[] = {NUMBER("end"), NUMBER("work_start"),
                                                       NUMBER("work_end")};
    static const struct rtl_column columns[] = {
        NUMBER("run"),  TEXT("key"),   TEXT("kind"),   TEXT("group"),    TEXT("name"), TEXT("unit"),
        NUMBER("rank"), NUMBER("gpu"), NUMBER("rows"), NUMBER("events"), REAL("most")};
    struct rtl_table *extent = RTL_PAGE_TABLE(book, "extent", extent_columns),
                     *table = RTL_PAGE_TABLE(book, "tracks", columns);
    if (!extent || !table)
        return;
    struct rtl_bar work = {0};
    rtl_overview_bars(overview, rtl_whole_area(overview), RTL_TRACKS_OF(RTL_TRACK_STREAM),
                      INT64_MAX, (struct rtl_bar_visitor){widen, &work});
    rtl_table_integer(extent, overview->end_ns);
    rtl_table_integer(extent, work.events ? work.start_ns : 0);
    rtl_table_integer(extent, work.events ? work.end_ns : overview->end_ns);
    for (size_t i = 0; i < overview->tracks.count; i++) {
        const struct rtl_overview_track *track = &overview->tracks.items[i];
        double most = NAN;
        for (size_t at = 0; at < track->levels.count; at++)
            most = fmax(most, track->levels.items[at].value);
        rtl_table_integer(table, (int64_t)track->run);
        rtl_table_text(table, track->place.key);
        rtl_table_text(table, rtl_track_kind_names[track->place.kind]);
        rtl_table_text(table, track->place.group);
        rtl_table_text(table, track->place.name);
        rtl_table_text_or_empty(table, track->place.unit);
        rtl_table_integer(table, track->place.rank);
        rtl_table_integer(table, track->place.is_on_host ? RTL_UNKNOWN : track->place.owner);
        rtl_table_integer(table, (int64_t)track->rows.count);
        rtl_table_integer(table, track->events + (int64_t)track->levels.count);
        rtl_table_real(table, most);
    }
}

struct listing {
    const struct rtl_overview *overview;
    struct rtl_table *table, *labels;
    struct rtl_map listed; /* labels */
};

static bool begin_listing(struct listing *listing, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {NUMBER("label"),   TEXT("whole"),
                                                TEXT("short"),     TEXT("category"),
                                                NUMBER("kernels"), NUMBER("busy")};
    listing->labels = RTL_PAGE_TABLE(book, "labels", columns);
    return listing->table && listing->labels;
}

static void add_label(struct listing *listing, uint32_t index)
{
    const struct rtl_label *label = &listing->overview->labels.items[index];
    rtl_table_integer(listing->table, index);
    if (rtl_map_get(&listing->listed, index))
        return;
    listing->labels->out_of_memory |= !rtl_map_put(&listing->listed, index, 1);
    rtl_table_integer(listing->labels, index);
    rtl_table_text(listing->labels, label->name);
    rtl_table_text(listing->labels, label->short_name);
    rtl_table_text(listing->labels, label->category);
    rtl_table_integer(listing->labels, label->kernels);
    rtl_table_integer(listing->labels, label->is_busy);
}

static void add_bar(void *context, size_t track, size_t row, const struct rtl_bar *bar)
{
    struct listing *listing = context;
    rtl_table_integer(listing->table, (int64_t)track);
    rtl_table_integer(listing->table, (int64_t)row);
    rtl_table_integer(listing->table, bar->start_ns);
    rtl_table_integer(listing->table, bar->end_ns - bar->start_ns);
    add_label(listing, bar->label);
    rtl_table_integer(listing->table, bar->events);
    rtl_table_integer(listing->table, bar->events > 1 ? bar->busy_ns : RTL_UNKNOWN);
}

/* From the last sample before the area, which gives the value at its start. */
static void add_levels(struct rtl_table *table, const struct rtl_overview *overview, size_t index,
                       struct rtl_area area, int64_t grain_ns)
{
    const struct rtl_level *levels = overview->tracks.items[index].levels.items;
    const size_t count = overview->tracks.items[index].levels.count;
    size_t at = 0;
    for (size_t step = count; step; step /= 2)
        while (at + step < count && levels[at + step].time_ns <= area.start_ns)
            at += step;
    while (at < count && levels[at].time_ns < area.end_ns) {
        const struct rtl_level first = levels[at++];
        double most = first.value;
        for (; at < count && levels[at].time_ns - first.time_ns < grain_ns; at++)
            most = fmax(most, levels[at].value);
        rtl_table_integer(table, (int64_t)index);
        rtl_table_integer(table, first.time_ns);
        rtl_table_real(table, most);
        rtl_table_real(table, levels[at - 1].value);
    }
}

void rtl_page_add_bars(struct rtl_book *book, const struct rtl_overview *overview,
                       struct rtl_area area, const int64_t grains_ns[RTL_TRACK_KINDS])
{
    static const struct rtl_column level_columns[] = {NUMBER("track"), NUMBER("start"),
                                                      REAL("most"), REAL("last")};
    struct listing listing = {overview, .table = RTL_PAGE_TABLE(book, "bars", bar_columns)};
    struct rtl_table *levels = RTL_PAGE_TABLE(book, "levels", level_columns);
    if (!begin_listing(&listing, book) || !levels)
        return;
    for (int kind = 0; kind < RTL_TRACK_KINDS; kind++)
        rtl_overview_bars(overview, area, RTL_TRACKS_OF(kind), grains_ns[kind],
                          (struct rtl_bar_visitor){add_bar, &listing});
    for (size_t i = area.first; i < area.end; i++)
        add_levels(levels, overview, i, area, grains_ns[RTL_TRACK_COUNTER]);
    rtl_map_free(&listing.listed);
}

static void count_bar(void *context, size_t track, size_t row, const struct rtl_bar *bar)
{
    (void)track, (void)row, (void)bar;
    ++*(int64_t *)context;
}

/* Doubling ends at one bar a row, however many rows there are. */
static int64_t grain_for(const struct rtl_overview *overview, enum rtl_track_kind kind,
                         int64_t most)
{
    int64_t events = 0, grain_ns = 0;
    for (size_t i = 0; i < overview->tracks.count; i++)
        if (overview->tracks.items[i].place.kind == kind)
            events +=
                overview->tracks.items[i].events + (int64_t)overview->tracks.items[i].levels.count;
    if (kind == RTL_TRACK_COUNTER)
        return events > most ? overview->end_ns / (most / 8) + 1 : 0;
    for (int64_t bars = events; bars > most && grain_ns <= overview->end_ns / 2;) {
        grain_ns = grain_ns ? 2 * grain_ns : overview->end_ns / (16 * most) + 1;
        bars = 0;
        rtl_overview_bars(overview, rtl_whole_area(overview), RTL_TRACKS_OF(kind), grain_ns,
                          (struct rtl_bar_visitor){count_bar, &bars});
    }
    return grain_ns;
}

int64_t rtl_page_add_timeline(struct rtl_book *book, const struct rtl_overview *overview)
{
    static const int64_t most_bars[RTL_TRACK_KINDS] = {
        [RTL_TRACK_STREAM] = 40000, [RTL_TRACK_MARKS] = 10000,  [RTL_TRACK_RANGES] = 20000,
        [RTL_TRACK_THREAD] = 80000, [RTL_TRACK_PYTHON] = 30000, [RTL_TRACK_COUNTER] = 40000};
    int64_t grains_ns[RTL_TRACK_KINDS];
    for (enum rtl_track_kind kind = 0; kind < RTL_TRACK_KINDS; kind++)
        grains_ns[kind] = grain_for(overview, kind, most_bars[kind]);
    rtl_page_add_tracks(book, overview);
    rtl_page_add_bars(book, overview, rtl_whole_area(overview), grains_ns);
    return grains_ns[RTL_TRACK_STREAM];
}

void rtl_page_add_spot(struct rtl_book *book, const struct rtl_overview *overview,
                       const struct rtl_spot *spot)
{
    struct listing listing = {overview, .table = RTL_PAGE_TABLE(book, "bars", bar_columns)};
    const struct rtl_bar bar = rtl_bar_of(spot->stroke);
    if (begin_listing(&listing, book))
        add_bar(&listing, spot->track, spot->row, &bar);
    rtl_map_free(&listing.listed);
}

void rtl_page_add_totals(struct rtl_book *book, const struct rtl_overview *overview,
                         struct rtl_area area)
{
    static const struct rtl_column columns[] = {NUMBER("label"), NUMBER("events"), NUMBER("total"),
                                                NUMBER("longest")};
    static const struct rtl_column busy_columns[] = {NUMBER("track"), NUMBER("busy")};
    struct listing listing = {overview, .table = RTL_PAGE_TABLE(book, "totals", columns)};
    struct rtl_table *busy = RTL_PAGE_TABLE(book, "busy", busy_columns);
    struct rtl_area_totals totals = {0};
    const bool ok =
        begin_listing(&listing, book) && busy && rtl_overview_total(overview, area, &totals);
    for (uint32_t i = 0; ok && i < overview->labels.count; i++) {
        if (!totals.by_label[i].events)
            continue;
        add_label(&listing, i);
        rtl_table_integer(listing.table, totals.by_label[i].events);
        rtl_table_integer(listing.table, totals.by_label[i].ns);
        rtl_table_integer(listing.table, totals.by_label[i].longest_ns);
    }
    for (size_t i = area.first; ok && i < area.end; i++) {
        if (!totals.busy_ns[i])
            continue;
        rtl_table_integer(busy, (int64_t)i);
        rtl_table_integer(busy, totals.busy_ns[i]);
    }
    book->out_of_memory |= !ok;
    free(totals.by_label);
    free(totals.busy_ns);
    rtl_map_free(&listing.listed);
}
