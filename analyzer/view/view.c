/* A view's options, its opening, and the list of what it can be asked. */
#include "view/internal.h"

#include "sheets/page/columns.h"
#include "tables/page_data.h"

#define AT(name) .offset = offsetof(struct rtl_view_request, name)
static const struct rtl_option options[] = {
    {.name = "join",
     .type = RTL_OPTION_FLAG,
     AT(joins),
     .help = "show the traces as the processes of one job, even if they name no ranks"},
    {.name = "max-events",
     .type = RTL_OPTION_COUNT,
     AT(most_events),
     .fallback = "400000",
     .least = 100,
     .help = "how many events of a database to analyse at a time; the timeline has them all"},
    {.name = "perfetto-url",
     .type = RTL_OPTION_TEXT,
     AT(perfetto_url),
     .value = "URL",
     .fallback = "https://ui.perfetto.dev",
     .help = "the Perfetto that a range is opened in"},
    {0},
};

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    const struct rtl_view_request *request = (struct rtl_view_request *)common;
    if (common->against.count && (request->joins || common->paths.count != 2))
        return rtl_fail(err,
                        "--against compares one trace or folder with one other, without --join");
    return strncmp(request->perfetto_url, "http://", strlen("http://")) == 0 ||
           strncmp(request->perfetto_url, "https://", strlen("https://")) == 0 ||
           rtl_fail(err, "--perfetto-url: '%.80s' does not begin with http:// or https://",
                    request->perfetto_url);
}

const struct rtl_report rtl_report_view = {
    .name = "view",
    .inputs = RTL_ANY_TRACES,
    .options = RTL_GROUPS({options, 0}, {rtl_against_option_rows, 0}, RTL_SELECTION_OPTIONS,
                          RTL_PEAK_OPTIONS, RTL_CAPTURE_OPTION),
    .request_size = sizeof(struct rtl_view_request),
    .check = check,
};

bool rtl_view_open(const struct rtl_view_request *request, struct rtl_view **opened,
                   struct rtl_book *messages, struct rtl_error *err)
{
    struct rtl_view *view = *opened = calloc(1, sizeof *view);
    if (!view)
        return rtl_fail_memory(err);
    view->request = request;
    view->overview.store.take_block = view_take_block;
    view->overview.store.context = &view->spill;
    pthread_mutex_init(&view->lock, NULL);
    bool ok = view_open_operands(view, messages, err);
    for (size_t i = 0; ok && i < view->run_count; i++) {
        view->runs[i].index = i;
        ok = view_scan_run(view, &view->runs[i], messages, err);
    }
    ok = ok && (rtl_overview_finish(&view->overview) || rtl_fail_memory(err));
    for (size_t i = 0; ok && i < view->run_count; i++)
        view_choose_usual_window(view, &view->runs[i]);
    return ok && rtl_book_check(messages, err);
}

void rtl_view_close(struct rtl_view *view)
{
    if (!view)
        return;
    view_free_analysis(&view->comparison);
    for (size_t i = 0; i < RTL_COUNT(view->runs); i++) {
        view_free_analysis(&view->runs[i].latest);
        view_free_analysis(&view->runs[i].whole);
        view_free_parts(&view->runs[i]);
    }
    rtl_overview_free(&view->overview);
    view_free_spill(&view->spill);
    rtl_arena_free(&view->arena);
    pthread_mutex_destroy(&view->lock);
    free(view);
}

/* The page knows by `served_runs` that it has a server. */
static bool answer_page(struct view_asking *asking, struct rtl_error *err)
{
    static const struct rtl_column run_columns[] = {TEXT("run"), NUMBER("events"), NUMBER("whole"),
                                                    NUMBER("origin")};
    static const struct rtl_column setting_columns[] = {TEXT("perfetto_url")};
    const struct rtl_view *view = asking->view;
    struct rtl_book *book = &asking->book;
    struct rtl_table *runs = RTL_PAGE_TABLE(book, "served_runs", run_columns),
                     *settings = RTL_PAGE_TABLE(book, "settings", setting_columns);
    for (size_t i = 0; runs && i < view->run_count; i++) {
        rtl_table_text(runs, view->runs[i].name);
        rtl_table_integer(runs, view->runs[i].events);
        rtl_table_integer(runs, view->runs[i].whole.trace != NULL);
        rtl_table_integer(runs, view->runs[i].origin_ns);
    }
    if (settings)
        rtl_table_text(settings, view->request->perfetto_url);
    rtl_page_add_inputs(book, view->request->common.paths.items, view->request->common.paths.count);
    rtl_page_add_tracks(book, &view->overview);
    return rtl_book_check(book, err) &&
           (rtl_put_page(asking->file, book, view->title, true) || rtl_fail_memory(err));
}

#define JSON "application/json"

static const struct question_kind {
    const char *name, *type;
    view_answerer *answer;
    bool needs_traces, gives_book;
} kinds[] = {
    {"", "text/html; charset=utf-8", answer_page, false, false},
    {"bars", JSON, view_answer_bars, false, true},
    {"totals", JSON, view_answer_totals, false, true},
    {"find", JSON, view_answer_find, false, true},
    {"schema", JSON, view_answer_schema, false, true},
    {"details", JSON, view_answer_details, true, true},
    {"sql", JSON, view_answer_sql, true, true},
    {"report", JSON, view_answer_report, true, false},
    {"rows", JSON, view_answer_rows, true, false},
    {"whatif", JSON, view_answer_whatif, true, false},
    {"perfetto", "application/octet-stream", view_answer_perfetto, true, false},
};

static bool answer(const struct question_kind *kind, struct view_asking *asking,
                   struct rtl_error *err)
{
    if (kind->needs_traces)
        pthread_mutex_lock(&asking->view->lock);
    const bool ok = kind->answer(asking, err);
    if (kind->needs_traces)
        pthread_mutex_unlock(&asking->view->lock);
    return ok && rtl_book_check(&asking->book, err) &&
           (((!kind->gives_book || rtl_put_page_book(asking->file, &asking->book)) &&
             fflush(asking->file) == 0 && !ferror(asking->file)) ||
            rtl_fail_memory(err));
}

const char *rtl_view_answer(struct rtl_view *view, const struct rtl_view_question *question,
                            char **bytes, size_t *size)
{
    const struct question_kind *kind = kinds;
    while (kind < kinds + RTL_COUNT(kinds) && strcmp(kind->name, question->name) != 0)
        kind++;
    struct view_asking asking = {view, question, .file = NULL};
    if (kind == kinds + RTL_COUNT(kinds) || !(asking.file = open_memstream(bytes, size)))
        return NULL;
    struct rtl_error err = {0};
    const bool ok = answer(kind, &asking, &err);
    if (!ok) {
        rewind(asking.file);
        fputs("{\"error\":", asking.file);
        rtl_put_page_string(asking.file, err.message);
        putc('}', asking.file);
    }
    fclose(asking.file);
    rtl_book_free(&asking.book);
    return ok ? kind->type : JSON;
}
