/* What `rtl view` serves, apart from HTTP: a page, and the answers to what that page asks. */
#ifndef RTL_VIEW_VIEW_H
#define RTL_VIEW_VIEW_H

#include "reports/report.h"

struct rtl_view_request {
    struct rtl_request common;
    bool joins;
    int64_t most_events;
    const char *perfetto_url;
};

/* It has only options: the traces' are those of `rtl report`. */
extern const struct rtl_report rtl_report_view;

/*
 * Reads the traces of a checked request, which it borrows. Warnings and remarks for the terminal go
 * into `messages`. Close it whatever the outcome.
 */
struct rtl_view;
bool rtl_view_open(const struct rtl_view_request *request, struct rtl_view **view,
                   struct rtl_book *messages, struct rtl_error *err);
void rtl_view_close(struct rtl_view *view); /* accepts NULL */

struct rtl_view_question {
    const char *name;                                                /* "" for the page */
    const char *(*parameter)(const void *context, const char *name); /* or NULL */
    const void *context;
};

/*
 * Writes the answer and returns its media type; NULL for a question that there is none of. One that
 * fails is answered with {"error": "why"}. Any number of threads may ask.
 */
const char *rtl_view_answer(struct rtl_view *view, const struct rtl_view_question *question,
                            char **answer, size_t *size);

#endif
