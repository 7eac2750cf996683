/* What the parts of a view share. Times count from the first event of their run. */
#ifndef RTL_VIEW_INTERNAL_H
#define RTL_VIEW_INTERNAL_H

#include "analysis/overview/overview.h"
#include "view/view.h"

#include <pthread.h>
#include <sys/stat.h>

/* One trace of a job. */
struct view_part {
    const char *path;
    const char *file;   /* the same, or the first in that folder */
    struct stat status; /* of that, when it was opened */
    struct rtl_trace *trace;
    int64_t rank, shift_ns;
};

struct view_window {
    int64_t start_ns, end_ns;
};

/* A window's events, and what has been made of them so far. A zeroed one is empty. */
struct view_analysis {
    struct view_window window;
    struct rtl_trace *trace;
    struct rtl_request *request;
    struct rtl_result result;
    struct rtl_sql *sql;
};

/* One job. It is in memory if it is small, or is no database. */
struct view_run {
    size_t index;
    const char *name;
    RTL_ARRAY(struct view_part) parts;
    int64_t origin_ns, events;
    struct view_window usual;   /* what is analysed unless the page names a time */
    struct view_analysis whole; /* without a trace if the events stay in their files */
    struct view_analysis latest;
};

struct view_spill {
    FILE *file;
    RTL_ARRAY(uint8_t *) blocks;
};

struct rtl_view {
    const struct rtl_view_request *request;
    const char *title;
    struct view_run runs[2];
    size_t run_count;
    struct rtl_overview overview;
    struct view_spill spill;
    struct rtl_arena arena;

    pthread_mutex_t lock; /* over traces and analyses; the overview needs none */
    struct view_analysis comparison;
};

/* operands.c: opens the parts of each run, and decides whether the operands are one job. */
bool view_open_operands(struct rtl_view *view, struct rtl_book *messages, struct rtl_error *err);

/* run.c */

/* Adds an opened run to the overview, and loads it if it is small. */
bool view_scan_run(struct rtl_view *view, struct view_run *run, struct rtl_book *messages,
                   struct rtl_error *err);
void view_free_parts(struct view_run *run);
/* About how many lie there. */
int64_t view_count_events(const struct rtl_view *view, const struct view_run *run,
                          struct view_window window);
/* The part of a window around `focus_ns` that has few enough events to be loaded. */
struct view_window view_fit(const struct rtl_view *view, const struct view_run *run,
                            struct view_window window, int64_t focus_ns);
/* Once the overview is finished. */
void view_choose_usual_window(const struct rtl_view *view, struct view_run *run);
/* A new trace with the window's events. The caller destroys it whatever the outcome. */
bool view_load(const struct rtl_view *view, const struct view_run *run, struct view_window window,
               struct rtl_trace **trace, struct rtl_error *err);

/* spill.c: keeps all but the first blocks of an overview in a file that has no name. */
uint8_t *view_take_block(void *spill);
void view_free_spill(struct view_spill *spill);

/* A question that is being answered: with a book, or else by writing to the file. */
struct view_asking {
    struct rtl_view *view;
    const struct rtl_view_question *question;
    struct rtl_book book;
    FILE *file;
};

/* parameters.c */
const char *view_text(const struct view_asking *asking, const char *name); /* "" if there is none */
/* `*number` keeps its value if the parameter is not given. */
bool view_number(const struct view_asking *asking, const char *name, int64_t least, int64_t most,
                 int64_t *number, struct rtl_error *err);
/* `from` and `to`; likewise. */
bool view_window_of(const struct view_asking *asking, struct view_window *window,
                    struct rtl_error *err);
/* `run`, or else the last. */
bool view_run_of(const struct view_asking *asking, struct view_run **run, struct rtl_error *err);

typedef bool view_answerer(struct view_asking *asking, struct rtl_error *err);

/* timeline.c */
view_answerer view_answer_bars, view_answer_totals, view_answer_find;

/* analysis.c. These, and all that follow, need the lock. */

/* Of the question's window, with its trace. It lasts until another window is asked for. */
struct view_analysis *view_analysis_of(const struct view_asking *asking, struct view_run *run,
                                       struct rtl_error *err);
/* A request with the user's options, on a loaded trace. Destroy it whatever the outcome. */
bool view_request(const struct rtl_view *view, const struct rtl_report *report,
                  struct rtl_trace *trace, struct rtl_request **request, struct rtl_error *err);
/* Fills the result, with what a page needs, unless that has been done. */
bool view_report(const struct rtl_view *view, struct view_analysis *analysis,
                 const struct rtl_report *report, struct rtl_error *err);
void view_free_analysis(struct view_analysis *analysis); /* and its trace */
view_answerer view_answer_report, view_answer_rows;

/* details.c, sql.c, whatif.c and perfetto.c */
view_answerer view_answer_details, view_answer_sql, view_answer_schema, view_answer_whatif,
    view_answer_perfetto;

#endif
