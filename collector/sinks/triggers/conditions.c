/* The conditions of --dump-on, as users write them. */
#include "collector/sinks/triggers/conditions.h"

#include "options/options.h"

#define FORMS \
    "step:3x, step:TIME, idle:TIME, kernel:TIME[:REGEX], collective:TIME, marker:REGEX or crash"

static struct rtl_span take_word(struct rtl_span *rest)
{
    const struct rtl_span all = *rest;
    size_t size = 0;
    while (size < all.size && !strchr(":=,", all.data[size]))
        size++;
    *rest = (struct rtl_span){all.data + RTL_MIN(size + 1, all.size),
                              all.size - RTL_MIN(size + 1, all.size)};
    return rtl_span_trim((struct rtl_span){all.data, size});
}

/* TRIGGER_KINDS if it begins with none. */
static int take_kind(struct rtl_span *rest)
{
    const struct rtl_span word = take_word(rest);
    int kind = 0;
    while (kind < TRIGGER_KINDS && !rtl_span_is_any_case(word, trigger_names[kind]))
        kind++;
    return kind;
}

static bool set_time(int64_t *ns, const char *text, struct rtl_error *err)
{
    return rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_TIME}, ns, text, err) &&
           (*ns > 0 || rtl_fail(err, "give a time above 0"));
}

static bool set_step(struct meter_limits *limits, char *text, struct rtl_error *err)
{
    const size_t size = strlen(text);
    if (text[size - 1] == 's' || text[size - 1] == 'S' || strpbrk(text, "mh"))
        return set_time(&limits->ns[TRIGGER_STEP], text, err);
    if ((text[size - 1] | ' ') != 'x')
        return rtl_fail(err, "write %.20sx for so many times the usual, or %.20ss for seconds",
                        text, text);
    text[size - 1] = '\0';
    return rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_REAL}, &limits->step_factor, text,
                          err) &&
           (limits->step_factor > 1 || rtl_fail(err, "give a factor above 1"));
}

/* A further pattern of the same kind is one more choice. */
static bool add_pattern(char all[METER_PATTERN_BYTES], struct rtl_span text, struct rtl_error *err)
{
    const size_t used = strlen(all);
    struct rtl_pattern *pattern = NULL;
    if (used + text.size + sizeof "|(?:)" > METER_PATTERN_BYTES)
        return rtl_fail(err, "the patterns may have %d bytes in all", METER_PATTERN_BYTES);
    sprintf(all + used, "%.*s", (int)text.size, text.data);
    const bool ok = rtl_pattern_compile(all + used, &pattern, err);
    rtl_pattern_destroy(pattern);
    sprintf(all + used, "%s(?:%.*s)", used ? "|" : "", (int)text.size, text.data);
    return ok;
}

static bool parse_one(struct meter_limits *limits, struct rtl_span rest, struct rtl_error *err)
{
    const int kind = take_kind(&rest);
    char value[64];
    if (kind == TRIGGER_KINDS || (kind == TRIGGER_CRASH) != !rest.size)
        return rtl_fail(err, "write " FORMS);
    const bool is_again = limits->kinds >> kind & 1;
    limits->kinds |= 1U << kind;
    if (kind == TRIGGER_CRASH)
        return true;
    if (kind == TRIGGER_MARKER)
        return add_pattern(limits->patterns[kind], rest, err);
    const struct rtl_span word = take_word(&rest);
    snprintf(value, sizeof value, "%.*s", RTL_SPAN_ARGS(word));
    if (!word.size || (rest.size && kind != TRIGGER_KERNEL))
        return rtl_fail(err, "write " FORMS);
    if (kind == TRIGGER_STEP)
        return set_step(limits, value, err);
    if (is_again)
        return rtl_fail(err, "there is one limit for each kind, and %s has one",
                        trigger_names[kind]);
    return set_time(&limits->ns[kind], value, err) &&
           (!rest.size || add_pattern(limits->patterns[kind], rest, err));
}

/* A pattern may have commas, so only one before a kind's name ends a condition. */
static const char *end_of_condition(const char *text)
{
    for (text = strchrnul(text, ','); *text; text = strchrnul(text + 1, ',')) {
        struct rtl_span rest = rtl_span_of(text + 1);
        if (!rtl_span_trim(rest).size || take_kind(&rest) < TRIGGER_KINDS)
            break;
    }
    return text;
}

bool conditions_parse(struct meter_limits *limits, const char *text, struct rtl_error *err)
{
    do {
        const char *end = end_of_condition(text);
        const struct rtl_span one = rtl_span_trim(rtl_span_between(text, end));
        if (!parse_one(limits, one, err))
            return rtl_error_prefix(err, "'%.*s'", RTL_SPAN_ARGS(one));
        text = end + (*end != '\0');
    } while (rtl_span_trim(rtl_span_of(text)).size);
    return true;
}
