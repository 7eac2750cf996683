/* ROCm numbers CPUs and GPUs together. This turns such a number into one of the trace's
 * GPUs, which is added on first use. A zeroed table is empty. */
#ifndef RTL_READ_COMMON_AGENTS_H
#define RTL_READ_COMMON_AGENTS_H

#include "model/trace.h"

struct rtl_agent {
    int64_t key; /* what the file's records call it */
    bool is_gpu;
    /* With `id` RTL_UNKNOWN, the index is the rank of `agent` among the table's GPUs. */
    struct rtl_gpu gpu;
};

struct rtl_agents {
    RTL_ARRAY(struct rtl_agent) list;
    struct rtl_map places; /* key to 1 + its place in the list */
};

#define RTL_AGENT_UNKNOWN \
    ((struct rtl_agent){  \
        RTL_UNKNOWN, false, {.id = RTL_UNKNOWN, .agent = RTL_UNKNOWN, .handle = RTL_UNKNOWN}})

bool rtl_agents_add(struct rtl_agents *agents, const struct rtl_agent *agent,
                    struct rtl_error *err);
/* Lets `alias` stand for the agent with `key`, unless it is some agent's key itself. */
bool rtl_agents_alias(struct rtl_agents *agents, int64_t alias, int64_t key, struct rtl_error *err);
/* NULL if the table, which may itself be NULL, does not have it. */
const struct rtl_agent *rtl_agents_find(const struct rtl_agents *agents, int64_t key);
/* 0 for a CPU. A key that the table lacks is shown as given. */
uint32_t rtl_agents_gpu(struct rtl_agents *agents, struct rtl_trace *trace, int64_t key);
void rtl_agents_free(struct rtl_agents *agents);

#endif
