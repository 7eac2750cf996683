/* What a serving framework's annotation says of its step. */
#include "analysis/steps/load.h"

#include "base/array.h"
#include "text/number.h"

#include <ctype.h>

/* Sums of these over any number of steps fit. */
static int64_t count_in(struct rtl_span text)
{
    return RTL_MIN(rtl_first_integer(text, 0), (int64_t)INT32_MAX);
}

/* The number after "key=" in "step[DECODE bs=4 toks=9]", or 0. */
static int64_t value_of(const char *name, const char *key)
{
    for (const char *at = name; (at = strstr(at + 1, key));)
        if ((at[-1] == ' ' || at[-1] == '[') && at[strlen(key)] == '=')
            return count_in(rtl_span_of(at + strlen(key)));
    return 0;
}

static bool parse_vllm(struct rtl_span name, struct rtl_step_load *load)
{
    const struct rtl_span parts[] = {rtl_span_after(name, "_context_"),
                                     rtl_span_after(name, ")_generation_")};
    for (int kind = RTL_PREFILL; kind <= RTL_DECODE; kind++) {
        if (!parts[kind].size || !rtl_is_digit(*parts[kind].data))
            return false;
        load->requests[kind] = count_in(parts[kind]);
        load->tokens[kind] = count_in(rtl_span_after(parts[kind], "("));
    }
    return true;
}

static void parse_sglang(const char *name, struct rtl_step_load *load)
{
    int64_t requests = value_of(name, "bs");
    /* Speculation's modes make tokens too, several for each request. */
    enum rtl_step_kind kind = strstr(name, "[DECODE") || strstr(name, "[TARGET_VERIFY") ||
                                      strstr(name, "[DRAFT_") || strstr(name, "[IDLE")
                                  ? RTL_DECODE
                                  : RTL_PREFILL;
    load->requests[kind] = requests;
    load->tokens[kind] =
        kind == RTL_DECODE ? RTL_MAX(requests, value_of(name, "toks")) : value_of(name, "toks");
    if (value_of(name, "c") || value_of(name, "g")) {
        load->requests[RTL_PREFILL] = value_of(name, "c");
        load->requests[RTL_DECODE] = value_of(name, "g");
    }
    if (value_of(name, "c_sq") || value_of(name, "g_sq")) {
        load->tokens[RTL_PREFILL] = value_of(name, "c_sq");
        load->tokens[RTL_DECODE] = value_of(name, "g_sq");
    }
}

bool rtl_parse_step_load(const char *name, struct rtl_step_load *load)
{
    struct rtl_span text = rtl_span_of(name);
    *load = (struct rtl_step_load){0};
    if (rtl_span_starts(text, "execute_diffusion_")) {
        load->batch = count_in(text);
        return load->batch > 0;
    }
    if (rtl_span_starts(text, "execute_new_") && rtl_span_has(text, "_cached_")) {
        load->requests[RTL_PREFILL] = count_in(text);
        load->requests[RTL_DECODE] = count_in(rtl_span_after(text, "_cached_"));
    } else if (rtl_span_starts(text, "step[") && isupper((unsigned char)name[strlen("step[")])) {
        parse_sglang(name, load);
    } else if (rtl_span_starts(text, "prefill[") || rtl_span_starts(text, "decode[")) {
        enum rtl_step_kind kind = *name == 'p' ? RTL_PREFILL : RTL_DECODE;
        load->requests[kind] = value_of(name, "bs");
        load->tokens[kind] = value_of(name, "tok");
    } else if (!rtl_span_starts(text, "execute_") || !parse_vllm(text, load)) {
        *load = (struct rtl_step_load){0};
        return false;
    }
    int64_t tokens = load->tokens[RTL_PREFILL] + load->tokens[RTL_DECODE];
    load->batch = tokens ? tokens : rtl_step_requests(load);
    load->is_detailed = rtl_span_has(text, "sqsq");
    return true;
}

const char *rtl_step_phase(const struct rtl_step_load *load)
{
    if (load->requests[RTL_PREFILL])
        return load->requests[RTL_DECODE] ? "mixed" : "prefill";
    return load->requests[RTL_DECODE] ? "decode" : NULL;
}
