/* ROCm numbers CPUs and GPUs together. */
#include "read/common/agents.h"

enum { AGENT_LIMIT = 4096 };

bool rtl_agents_add(struct rtl_agents *agents, const struct rtl_agent *agent, struct rtl_error *err)
{
    if (agent->key == RTL_UNKNOWN || rtl_map_get(&agents->places, (uint64_t)agent->key))
        return true;
    if (agents->list.count == AGENT_LIMIT)
        return rtl_fail(err, "lists more agents than the limit of %d", AGENT_LIMIT);
    return (RTL_PUSH(&agents->list, *agent) &&
            rtl_map_put(&agents->places, (uint64_t)agent->key, agents->list.count)) ||
           rtl_fail_memory(err);
}

static size_t place_of(const struct rtl_agents *agents, int64_t key)
{
    return agents ? rtl_map_get(&agents->places, (uint64_t)key) : 0;
}

bool rtl_agents_alias(struct rtl_agents *agents, int64_t alias, int64_t key, struct rtl_error *err)
{
    return alias == RTL_UNKNOWN || place_of(agents, alias) ||
           rtl_map_put(&agents->places, (uint64_t)alias, place_of(agents, key)) ||
           rtl_fail_memory(err);
}

const struct rtl_agent *rtl_agents_find(const struct rtl_agents *agents, int64_t key)
{
    size_t place = place_of(agents, key);
    return place ? &agents->list.items[place - 1] : NULL;
}

static int64_t index_among_gpus(const struct rtl_agents *agents, const struct rtl_agent *agent)
{
    if (agent->gpu.agent == RTL_UNKNOWN)
        return agent->key;
    int64_t index = 0;
    for (size_t i = 0; i < agents->list.count; i++) {
        const struct rtl_agent *other = &agents->list.items[i];
        index += other->is_gpu && other->gpu.agent < agent->gpu.agent;
    }
    return index;
}

uint32_t rtl_agents_gpu(struct rtl_agents *agents, struct rtl_trace *trace, int64_t key)
{
    size_t place = place_of(agents, key);
    if (!place) {
        uint32_t gpu = rtl_trace_gpu(trace, key);
        if (gpu && trace->gpus.items[gpu].agent == RTL_UNKNOWN)
            trace->gpus.items[gpu].agent = key;
        return gpu;
    }
    struct rtl_agent *agent = &agents->list.items[place - 1];
    if (!agent->is_gpu)
        return 0;
    if (agent->gpu.id == RTL_UNKNOWN)
        agent->gpu.id = index_among_gpus(agents, agent);
    uint32_t gpu = rtl_trace_gpu(trace, agent->gpu.id);
    if (gpu)
        trace->gpus.items[gpu] = agent->gpu;
    return gpu;
}

void rtl_agents_free(struct rtl_agents *agents)
{
    free(agents->list.items);
    rtl_map_free(&agents->places);
    *agents = (struct rtl_agents){0};
}
