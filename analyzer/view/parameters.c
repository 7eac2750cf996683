/* The parameters of a question. */
#include "view/internal.h"

#include "text/number.h"

#include <inttypes.h>

const char *view_text(const struct view_asking *asking, const char *name)
{
    const char *text = asking->question->parameter(asking->question->context, name);
    return text ? text : "";
}

bool view_number(const struct view_asking *asking, const char *name, int64_t least, int64_t most,
                 int64_t *number, struct rtl_error *err)
{
    const char *text = view_text(asking, name);
    return !*text ||
           (rtl_parse_integer(rtl_span_of(text), number) && *number >= least && *number <= most) ||
           rtl_fail(err, "%s: '%.40s' is no whole number from %" PRId64 " to %" PRId64, name, text,
                    least, most);
}

bool view_window_of(const struct view_asking *asking, struct view_window *window,
                    struct rtl_error *err)
{
    return view_number(asking, "from", 0, INT64_MAX - 1, &window->start_ns, err) &&
           view_number(asking, "to", 0, INT64_MAX - 1, &window->end_ns, err) &&
           (window->end_ns > window->start_ns || rtl_fail(err, "the range is empty"));
}

bool view_run_of(const struct view_asking *asking, struct view_run **run, struct rtl_error *err)
{
    int64_t index = (int64_t)asking->view->run_count - 1;
    const bool ok = view_number(asking, "run", 0, index, &index, err);
    *run = &asking->view->runs[ok ? index : 0];
    return ok;
}
