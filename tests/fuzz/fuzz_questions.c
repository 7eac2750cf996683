/* A selection, and what a page asks of `rtl view`: SQL and what-if too. */
#include "targets.h"

#include "view/view.h"

#include <stdlib.h>

/* A line is a name and pairs of KEY=VALUE, between tabs. */
struct line {
    struct rtl_span pairs;
    struct rtl_arena *arena;
};

static const char *parameter(const void *context, const char *name)
{
    const struct line *line = context;
    for (struct rtl_span rest = line->pairs; rest.size;) {
        struct rtl_span pair = rtl_span_take_until(&rest, '\t');
        if (rtl_span_is(rtl_span_take_until(&pair, '='), name))
            return rtl_arena_copy(line->arena, pair.data, pair.size);
    }
    return NULL;
}

static bool select_part(struct rtl_request *request, const struct line *line, struct rtl_error *err)
{
    for (const struct rtl_option *option = rtl_selection_option_rows; option->name; option++) {
        const char *text = parameter(line, option->name);
        if (text &&
            !rtl_option_set(option, (char *)&request->selection + option->offset, text, err))
            return false;
    }
    return true;
}

static void ask(struct rtl_view *view, struct line line)
{
    const struct rtl_span name = rtl_span_take_until(&line.pairs, '\t');
    const struct rtl_view_question question = {rtl_arena_copy(line.arena, name.data, name.size),
                                               parameter, &line};
    char *answer;
    size_t size;
    if (rtl_view_answer(view, &question, &answer, &size))
        free(answer);
}

/* The first line names the database and selects from it. Each other one is a question. */
void fuzz_questions(struct rtl_span bytes)
{
    struct rtl_arena arena = {0};
    struct line first = {rtl_span_take_until(&bytes, '\n'), &arena};
    const char *path = fuzz_database(rtl_span_take_until(&first.pairs, '\t'));
    struct rtl_request *request = NULL;
    struct rtl_view *view = NULL;
    struct rtl_book messages = {0};
    struct rtl_error err;
    const bool is_open = path && rtl_request_create(&rtl_report_view, &request, &err) &&
                         RTL_PUSH(&request->paths, path) && select_part(request, &first, &err) &&
                         rtl_request_check(request, "", &err) &&
                         rtl_view_open((struct rtl_view_request *)request, &view, &messages, &err);
    while (is_open && bytes.size)
        ask(view, (struct line){rtl_span_take_until(&bytes, '\n'), &arena});
    rtl_view_close(view);
    rtl_book_free(&messages);
    rtl_request_destroy(request);
    rtl_arena_free(&arena);
}
