/*
 * The tables that only a page needs. viewer/ finds them by their names, and reads their columns by
 * name too. Times are nanoseconds from the trace's first event. A lack of memory is noted in the
 * book, where a function has no error to fill.
 */
#ifndef RTL_SHEETS_PAGE_PAGE_H
#define RTL_SHEETS_PAGE_PAGE_H

#include "analysis/flame.h"
#include "analysis/overview/overview.h"

struct rtl_book;
struct rtl_column;
struct rtl_sheet_input;

/* NULL when out of memory. */
struct rtl_table *rtl_page_table(struct rtl_book *book, const char *name,
                                 const struct rtl_column *columns, size_t count);
#define RTL_PAGE_TABLE(book, name, columns) rtl_page_table(book, name, columns, RTL_COUNT(columns))

/* `inputs`: the operands of the `rtl view` that shows all of it. */
void rtl_page_add_inputs(struct rtl_book *book, const char *const *paths, size_t count);

/* By queue, the key of its track. The book keeps them. NULL when out of memory. */
const char *const *rtl_page_queue_keys(struct rtl_book *book, const struct rtl_trace *trace);

/* timeline.c */

/* `tracks` and `extent`. */
void rtl_page_add_tracks(struct rtl_book *book, const struct rtl_overview *overview);
/* `bars`, `levels` and their `labels`. Each kind of track has its grain. */
void rtl_page_add_bars(struct rtl_book *book, const struct rtl_overview *overview,
                       struct rtl_area area, const int64_t grains_ns[RTL_TRACK_KINDS]);
/* Both, as fine as suits a file. Returns the grain of the streams, which is 0 if they are whole. */
int64_t rtl_page_add_timeline(struct rtl_book *book, const struct rtl_overview *overview);
/* One event, as `bars` and `labels`. */
void rtl_page_add_spot(struct rtl_book *book, const struct rtl_overview *overview,
                       const struct rtl_spot *spot);
/* `totals`, `busy` and their `labels`. */
void rtl_page_add_totals(struct rtl_book *book, const struct rtl_overview *overview,
                         struct rtl_area area);

/* What is worked out about each op, once for all of a page's tables. */
struct rtl_op_facts {
    rtl_str operator_name, dims, types;
    uint32_t launcher;          /* 1 + a slice, or 0 */
    uint32_t last_rank;         /* 1 + the rank that it waited for in a collective, or 0 */
    uint32_t awaited;           /* 1 + the op whose end let it start, or 0 */
    int32_t step;               /* or -1 */
    uint8_t cause;              /* 1 + an enum rtl_dependency_kind, or 0 */
    bool is_critical, has_path; /* which is that of the busiest GPU alone */
    bool is_bound_by_compute;
    int64_t gap_ns, rank_wait_ns;
    int64_t call_ns;               /* the busy time of its operator's call */
    double flops, bytes, least_ns; /* of that call; NAN if they are not known */
};

/* facts.c. The book keeps the list. NULL on failure. */
struct rtl_op_facts *rtl_page_find_facts(struct rtl_sheet_input *input, struct rtl_error *err);

/* path.c: `path` and `step_places`. It marks the ops that are on the path. */
bool rtl_page_add_path(struct rtl_sheet_input *input, struct rtl_op_facts *facts,
                       struct rtl_error *err);

/*
 * details.c: `details`, by start, of the ops that last `least_ns` or more, and their `frames`.
 * For `rtl view` the rows are made when they are asked for, and so need the trace.
 */
void rtl_page_add_details(struct rtl_sheet_input *input, const struct rtl_op_facts *facts,
                          int64_t least_ns);
/* Copies those of one op into another book. Nothing if there is no such op. */
void rtl_page_copy_details(const struct rtl_book *from, const char *track, int64_t start_ns,
                           int64_t duration_ns, struct rtl_book *to);

/* flames.c: `flame_by_operator` and `flame_by_stack`, of one run or two. */
struct rtl_flames {
    struct rtl_flame by_key[RTL_FLAME_KEYS];
};

bool rtl_flames_add(struct rtl_flames *flames, const struct rtl_flame_run *run,
                    struct rtl_error *err);
void rtl_flames_free(struct rtl_flames *flames);

struct rtl_flame_runs {
    const char *names[2]; /* the second is NULL for one run */
    int64_t steps[2];     /* by which the times in steps are divided; 0 for all the time */
};

void rtl_page_add_flames(struct rtl_book *book, const struct rtl_flames *flames,
                         struct rtl_flame_runs runs);

#endif
