/* What a serving framework's annotation says of its step. */
#ifndef RTL_ANALYSIS_STEPS_LOAD_H
#define RTL_ANALYSIS_STEPS_LOAD_H

#include <stdbool.h>
#include <stdint.h>

enum rtl_step_kind { RTL_PREFILL, RTL_DECODE };

struct rtl_step_load {
    int64_t requests[2], tokens[2]; /* by enum rtl_step_kind */
    int64_t batch;
    bool is_detailed; /* it has the sequence sums too */
};

/* False unless it is a step of vLLM, SGLang, ATOM or a diffusion model. */
bool rtl_parse_step_load(const char *name, struct rtl_step_load *load);

/* "prefill", "decode" or "mixed"; NULL if it has no requests. */
const char *rtl_step_phase(const struct rtl_step_load *load);

static inline int64_t rtl_step_requests(const struct rtl_step_load *load)
{
    return load->requests[RTL_PREFILL] + load->requests[RTL_DECODE];
}

#endif
