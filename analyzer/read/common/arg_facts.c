#include "read/common/arg_facts.h"

#include "text/letters.h"

/* A meaning is one of these, or FIRST_FACT plus a fact. */
enum { NOT_LOOKED_UP, DETAILS, FIRST_FACT };

static uint8_t meaning_of(struct rtl_fact_keys *keys, struct rtl_trace *trace, rtl_str key)
{
    if (!RTL_EXTEND(&keys->meanings, (size_t)key + 1)) {
        trace->out_of_memory = true;
        return FIRST_FACT + RTL_FACT_NONE;
    }
    uint8_t *meaning = &keys->meanings.items[key];
    if (*meaning == NOT_LOOKED_UP) {
        struct rtl_span name = rtl_trace_span(trace, key);
        bool details = rtl_letters_match(name, "kernel_details|memcpy_details|memset_details|args");
        *meaning = details ? DETAILS : FIRST_FACT + rtl_fact_named(name);
    }
    return *meaning;
}

/* A file that went through a data frame says 7.0 for 7. */
static bool is_exact_integer(double real)
{
    return real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
}

enum rtl_fact rtl_facts_take_arg(struct rtl_facts *facts, struct rtl_fact_keys *keys,
                                 struct rtl_trace *trace, const struct rtl_arg *arg)
{
    uint8_t meaning = meaning_of(keys, trace, arg->key);
    if (meaning == DETAILS) {
        if (arg->type == RTL_ARG_TEXT)
            rtl_facts_parse_details(facts, rtl_span_of(arg->text));
        return RTL_FACT_NONE;
    }
    enum rtl_fact fact = (enum rtl_fact)(meaning - FIRST_FACT);
    if (fact == RTL_FACT_NONE || (arg->type == RTL_ARG_REAL && !is_exact_integer(arg->real)))
        return RTL_FACT_NONE;
    if (arg->type == RTL_ARG_INT)
        rtl_facts_set(facts, fact, arg->integer);
    else if (arg->type == RTL_ARG_REAL)
        rtl_facts_set(facts, fact, (int64_t)arg->real);
    else if (!rtl_facts_parse(facts, fact, rtl_span_of(arg->text)))
        return RTL_FACT_NONE;
    return fact;
}

void rtl_fact_keys_free(struct rtl_fact_keys *keys)
{
    free(keys->meanings.items);
    *keys = (struct rtl_fact_keys){0};
}
