/* The members of one event. */
#include "read/chrome/chrome.h"

/* For a string that is often `*guess`, which it then updates. */
static inline rtl_str read_guessed(struct chrome_parser *parser, rtl_str *guess)
{
    struct rtl_json *json = parser->json;
    struct rtl_span known = rtl_lexicon_span(&parser->lexicon, *guess);
    const char *start = json->pos;
    if ((size_t)(json->end - start) > known.size + 2 && start[0] == '"' &&
        start[known.size + 1] == '"' && start[known.size + 2] == ',' &&
        memcmp(start + 1, known.data, known.size) == 0) {
        json->pos += known.size + 2;
        return *guess;
    }
    struct rtl_span text = rtl_json_text(json);
    rtl_str id = rtl_lexicon_word(&parser->lexicon, text);
    /* With an escape, the file's bytes are not the text's. */
    if (text.data == start + 1)
        *guess = id;
    return id;
}

static inline rtl_str read_name(struct chrome_parser *parser, bool is_flow)
{
    struct chrome_guesses *guesses = &parser->name_guesses;
    return is_flow ? read_guessed(parser, &parser->last_flow_name)
                   : chrome_remember(guesses, read_guessed(parser, chrome_guess(guesses)));
}

/* A pid or tid may be a number, a quoted number, or a name such as "stream 7". */
static inline __attribute__((always_inline)) int64_t read_place(struct chrome_parser *parser,
                                                                rtl_str *name)
{
    int64_t number;
    if (rtl_json_digits(parser->json, &number))
        return number;
    struct rtl_span text = rtl_json_text(parser->json);
    if (text.size == 0)
        return RTL_UNKNOWN;
    if (rtl_parse_integer(text, &number))
        return number;
    *name = rtl_lexicon_word(&parser->lexicon, text);
    return RTL_UNKNOWN;
}

static uint64_t read_id(struct chrome_parser *parser, bool *is_word)
{
    int64_t number;
    *is_word = false;
    if (rtl_json_digits(parser->json, &number))
        return (uint64_t)number;
    struct rtl_span text = rtl_json_text(parser->json);
    if (rtl_parse_integer(text, &number))
        return (uint64_t)number;
    *is_word = true;
    return rtl_lexicon_word(&parser->lexicon, text);
}

static void read_scoped_id(struct chrome_parser *parser, struct chrome_event *event)
{
    if (!rtl_json_enter(parser->json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(parser->json, &key);) {
        event->id_is_local = rtl_span_is(key, "local");
        event->id = read_id(parser, &event->id_is_word);
        event->has_id = true;
    }
}

static inline int64_t read_time(struct rtl_json *json)
{
    int64_t ns;
    return rtl_json_microseconds(json, &ns) ? ns : RTL_UNKNOWN;
}

static char read_letter(struct rtl_json *json)
{
    const char *p = json->pos;
    if (p[0] == '"' && p[1] >= 'A' && p[1] != '\\' && p[2] == '"' && p[3] == ',') {
        json->pos += 3;
        return p[1];
    }
    struct rtl_span text = rtl_json_text(json);
    return (char)(text.size ? text.data[0] : '\0');
}

enum member {
    MEMBER_PH,
    MEMBER_CAT,
    MEMBER_NAME,
    MEMBER_PID,
    MEMBER_TID,
    MEMBER_TS,
    MEMBER_DUR,
    MEMBER_ARGS,
    MEMBER_ID,
    MEMBER_BP,
    MEMBER_ID2,
    MEMBER_SCOPE,
    MEMBER_TDUR,
    MEMBER_BIND_ID,
    MEMBER_FLOW_IN,
    MEMBER_FLOW_OUT,
    MEMBER_OTHER,
    MEMBER_NONE,
};

static enum member find_member(struct rtl_json *json)
{
    static const char *const names[MEMBER_OTHER] = {
        "ph", "cat", "name", "pid",   "tid",  "ts",      "dur",     "args",
        "id", "bp",  "id2",  "scope", "tdur", "bind_id", "flow_in", "flow_out"};
    struct rtl_span key;
    if (!rtl_json_member(json, &key))
        return MEMBER_NONE;
    enum member member = 0;
    while (member < MEMBER_OTHER &&
           !(key.size && *key.data == *names[member] && rtl_span_is(key, names[member])))
        member++;
    return member;
}

static inline enum member next_member(struct rtl_json *json)
{
    if (rtl_json_peek(json) == '}') {
        json->pos++;
        return MEMBER_NONE;
    }
    return RTL_JSON_TAKE(json, "ph")     ? MEMBER_PH
           : RTL_JSON_TAKE(json, "cat")  ? MEMBER_CAT
           : RTL_JSON_TAKE(json, "name") ? MEMBER_NAME
           : RTL_JSON_TAKE(json, "pid")  ? MEMBER_PID
           : RTL_JSON_TAKE(json, "tid")  ? MEMBER_TID
           : RTL_JSON_TAKE(json, "ts")   ? MEMBER_TS
           : RTL_JSON_TAKE(json, "dur")  ? MEMBER_DUR
           : RTL_JSON_TAKE(json, "args") ? MEMBER_ARGS
           : RTL_JSON_TAKE(json, "id")   ? MEMBER_ID
           : RTL_JSON_TAKE(json, "bp")   ? MEMBER_BP
                                         : find_member(json);
}

static inline void read_member(struct chrome_parser *parser, struct chrome_event *event,
                               enum member member)
{
    struct rtl_json *json = parser->json;
    bool is_flow = event->phase == 's' || event->phase == 'f';
    switch (member) {
    case MEMBER_PH:
        event->phase = read_letter(json);
        break;
    case MEMBER_CAT:
        event->slice.category = read_guessed(parser, &parser->last_categories[is_flow]);
        event->is_unwanted =
            event->slice.category && (event->slice.category == parser->unwanted_categories[0] ||
                                      event->slice.category == parser->unwanted_categories[1]);
        break;
    case MEMBER_NAME:
        if (event->is_unwanted)
            rtl_json_text(json);
        else
            event->slice.name = read_name(parser, is_flow);
        break;
    case MEMBER_PID:
        event->pid = read_place(parser, &event->pid_name);
        break;
    case MEMBER_TID:
        event->tid = read_place(parser, &event->tid_name);
        break;
    case MEMBER_TS:
        event->slice.start_ns = read_time(json);
        break;
    case MEMBER_DUR:
        event->duration_ns = read_time(json);
        break;
    case MEMBER_ARGS:
        if (event->is_unwanted)
            rtl_json_skip(json);
        else
            rtl_chrome_read_args(parser);
        break;
    case MEMBER_ID:
        event->id = read_id(parser, &event->id_is_word);
        event->has_id = true;
        break;
    case MEMBER_BP:
        event->binds_to_enclosing = read_letter(json) == 'e';
        break;
    case MEMBER_ID2:
        read_scoped_id(parser, event);
        break;
    case MEMBER_SCOPE:
        event->scope = rtl_lexicon_word(&parser->lexicon, rtl_json_text(json));
        break;
    case MEMBER_TDUR:
        event->thread_duration_ns = read_time(json);
        break;
    case MEMBER_BIND_ID:
        event->bind_id = read_id(parser, &event->bind_id_is_word);
        break;
    case MEMBER_FLOW_IN:
        event->flows_in = read_letter(json) == 't';
        break;
    case MEMBER_FLOW_OUT:
        event->flows_out = read_letter(json) == 't';
        break;
    default:
        rtl_json_skip(json);
    }
}

void rtl_chrome_read_event(struct chrome_parser *parser)
{
    struct rtl_json *json = parser->json;
    /* Copying this is faster than the string instruction with which compilers would zero it. */
    static const struct chrome_event blank = {.slice.start_ns = RTL_UNKNOWN,
                                              .pid = RTL_UNKNOWN,
                                              .tid = RTL_UNKNOWN,
                                              .duration_ns = RTL_UNKNOWN};
    struct chrome_batch *batch = parser->batch;
    if (!RTL_RESERVE(&batch->events, batch->events.count + 1)) {
        rtl_json_reject(json, RTL_OUT_OF_MEMORY);
        return;
    }
    struct chrome_event *event =
        memcpy(&batch->events.items[batch->events.count], &blank, sizeof blank);
    event->slice.order = batch->records++;
    if (!rtl_json_enter(json, '{'))
        return;
    for (enum member member; (member = next_member(json)) != MEMBER_NONE;) {
        read_member(parser, event, member);
        /* Not before the name, which may have bare quotes. */
        if (event->is_unwanted && member == MEMBER_NAME) {
            rtl_json_leave(json);
            break;
        }
    }
    if (event->is_unwanted)
        batch->args.count -= event->slice.arg_count;
    else
        batch->events.count++;
}
