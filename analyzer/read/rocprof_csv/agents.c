/* agent_info.csv, which turns "Agent 4" into a GPU's index. */
#include "read/rocprof_csv/table.h"

bool rtl_csv_read_agents(struct csv_table *table, struct rtl_error *err)
{
    struct rtl_csv *csv = &table->csv;
    struct rtl_trace *trace = table->run->trace;
    struct rtl_agents *agents = &table->run->agents;
    const int node = rtl_csv_column(csv, "Node_Id"),
              logical = rtl_csv_column(csv, "Logical_Node_Id|Node_Id"),
              type = rtl_csv_column(csv, "Agent_Type"), name = rtl_csv_column(csv, "Name"),
              product = rtl_csv_column(csv, "Product_Name"),
              units = rtl_csv_column(csv, "Cu_Count"), chiplets = rtl_csv_column(csv, "Num_Xcc");
    RTL_ARRAY(int64_t) nodes = {0};
    size_t first = agents->list.count;
    bool ok = true;
    while (rtl_csv_next_row(table, &ok, err)) {
        struct rtl_agent agent = RTL_AGENT_UNKNOWN;
        agent.key = agent.gpu.agent = rtl_csv_integer_or(csv, logical, RTL_UNKNOWN);
        agent.is_gpu = rtl_span_is_any_case(rtl_csv_cell(csv, type), "GPU");
        agent.gpu.architecture = rtl_trace_intern_span(trace, rtl_csv_cell(csv, name));
        agent.gpu.product = rtl_trace_intern_span(trace, rtl_csv_cell(csv, product));
        agent.gpu.compute_units = (uint32_t)rtl_csv_integer_or(csv, units, 0);
        agent.gpu.chiplets = (uint32_t)rtl_csv_integer_or(csv, chiplets, 0);
        ok = rtl_agents_add(agents, &agent, err);
        if (ok && agents->list.count > first + nodes.count)
            ok = RTL_PUSH(&nodes, rtl_csv_integer_or(csv, node, RTL_UNKNOWN)) ||
                 rtl_fail_memory(err);
    }
    /* Older releases, and --agent-index=absolute, write the node's id. It differs in a container
     * that sees only some of the GPUs. */
    for (size_t i = 0; ok && i < nodes.count; i++)
        ok = rtl_agents_alias(agents, nodes.items[i], agents->list.items[first + i].key, err);
    free(nodes.items);
    return ok;
}
