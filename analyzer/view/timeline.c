/* The questions of the timeline, which the overview answers alone. */
#include "view/internal.h"

#include "sheets/page/page.h"
#include "text/pattern.h"

enum { MOST_PIXELS = 8192, MOST_DRAWN_SINGLY = 20000 };

/* `from`, `to`, and the tracks from `first` to before `end`. */
static bool area_of(const struct view_asking *asking, struct rtl_area *area, struct rtl_error *err)
{
    *area = rtl_whole_area(&asking->view->overview);
    struct view_window window = {area->start_ns, area->end_ns};
    int64_t first = 0, end = (int64_t)area->end;
    if (!view_window_of(asking, &window, err) || !view_number(asking, "end", 0, end, &end, err) ||
        !view_number(asking, "first", 0, end, &first, err))
        return false;
    *area = (struct rtl_area){window.start_ns, window.end_ns, (size_t)first, (size_t)end};
    return true;
}

bool view_answer_bars(struct view_asking *asking, struct rtl_error *err)
{
    const struct rtl_overview *overview = &asking->view->overview;
    struct rtl_area area;
    int64_t pixels = 1000, grains_ns[RTL_TRACK_KINDS];
    if (!area_of(asking, &area, err) ||
        !view_number(asking, "pixels", 1, MOST_PIXELS, &pixels, err))
        return false;
    for (int kind = 0; kind < RTL_TRACK_KINDS; kind++)
        grains_ns[kind] =
            kind != RTL_TRACK_COUNTER &&
                    rtl_overview_count(overview, area, RTL_TRACKS_OF(kind)) <= MOST_DRAWN_SINGLY
                ? 0
                : (area.end_ns - area.start_ns) / pixels + 1;
    rtl_page_add_bars(&asking->book, overview, area, grains_ns);
    return true;
}

bool view_answer_totals(struct view_asking *asking, struct rtl_error *err)
{
    struct rtl_area area;
    if (!area_of(asking, &area, err))
        return false;
    rtl_page_add_totals(&asking->book, &asking->view->overview, area);
    return true;
}

/* As on the page: the text as it is typed, and also as a pattern if it is one. Case is ignored. */
static bool *match_labels(const struct rtl_overview *overview, const char *wanted, int64_t *events)
{
    struct rtl_arena arena = {0};
    struct rtl_pattern *pattern = NULL;
    const char *caseless = rtl_arena_format(&arena, "(?i)%s", wanted);
    bool *matches = caseless ? calloc(overview->labels.count + 1, sizeof *matches) : NULL;
    if (matches)
        (void)rtl_pattern_compile(caseless, &pattern, &(struct rtl_error){0});
    for (size_t i = 0; matches && i < overview->labels.count; i++) {
        const struct rtl_label *label = &overview->labels.items[i];
        matches[i] =
            strcasestr(label->name, wanted) || (pattern && rtl_pattern_found(pattern, label->name));
        *events += matches[i] ? label->events : 0;
    }
    rtl_pattern_destroy(pattern);
    rtl_arena_free(&arena);
    return matches;
}

/* With `text`, the next match on any track; without, the next event of the row. */
bool view_answer_find(struct view_asking *asking, struct rtl_error *err)
{
    static const struct rtl_column columns[] = {{"events", RTL_COL_INTEGER, NULL}};
    const struct rtl_overview *overview = &asking->view->overview;
    const char *text = view_text(asking, "text");
    int64_t start_ns = -1, track = 0, row = 0, backwards = 0, events = 0;
    if (!view_number(asking, "start", -1, INT64_MAX, &start_ns, err) ||
        !view_number(asking, "track", 0, INT32_MAX, &track, err) ||
        !view_number(asking, "row", 0, INT32_MAX, &row, err) ||
        !view_number(asking, "backwards", 0, 1, &backwards, err))
        return false;
    bool *matches = *text ? match_labels(overview, text, &events) : NULL;
    struct rtl_table *count = RTL_PAGE_TABLE(&asking->book, "matches", columns);
    const struct rtl_search search = {
        {{.start_ns = start_ns}, (size_t)track, (size_t)row}, backwards, !*text, matches};
    const bool ok = (count && (matches || !*text)) || rtl_fail_memory(err);
    struct rtl_spot found;
    if (ok)
        rtl_table_integer(count, events);
    if (ok && (events || !*text) && rtl_overview_find(overview, &search, &found))
        rtl_page_add_spot(&asking->book, overview, &found);
    free(matches);
    return ok;
}
