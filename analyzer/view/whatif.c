/* The page's what-if controls, which are the options of `rtl whatif`. */
#include "view/internal.h"

#include "sheets/whatif.h"
#include "tables/page_data.h"

/* An option that may be repeated has a line for each time. */
static bool set_option(const struct rtl_option *option, void *field, char *text,
                       struct rtl_error *err)
{
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (!rtl_option_set(option, field, line, err))
            return rtl_error_prefix(err, "--%s", option->name);
    return true;
}

/* Only these: others would let a page name files. */
static bool take_changes(struct view_asking *asking, struct rtl_whatif_options *changes,
                         struct rtl_error *err)
{
    bool ok = true;
    for (const struct rtl_option *option = rtl_whatif_option_rows; ok && option->name; option++) {
        char *text = rtl_arena_format(&asking->book.arena, "%s", view_text(asking, option->name));
        ok = text ? set_option(option, (char *)changes + option->offset, text, err)
                  : rtl_fail_memory(err);
    }
    return ok;
}

bool view_answer_whatif(struct view_asking *asking, struct rtl_error *err)
{
    struct rtl_request *request = NULL;
    struct rtl_result result = {0};
    struct view_run *run;
    struct view_analysis *analysis =
        view_run_of(asking, &run, err) ? view_analysis_of(asking, run, err) : NULL;
    const bool ok =
        analysis &&
        view_request(asking->view, rtl_report_named("whatif"), analysis->trace, &request, err) &&
        take_changes(asking, &request->sheets.whatif, err) &&
        rtl_request_check(request, "rtl whatif", err) && rtl_report_run(request, &result, err) &&
        (rtl_put_page_book(asking->file, &result.book) || rtl_fail_memory(err));
    if (request)
        rtl_result_free(request, &result);
    rtl_request_destroy(request);
    return ok;
}
