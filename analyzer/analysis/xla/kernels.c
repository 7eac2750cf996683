/* A JAX profile's kernels, each with the XLA instruction that it carries out. */
#include "analysis/xla/kernels.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/collective.h"
#include "base/sort.h"
#include "model/fields.h"

/* The first that fits counts. */
static const struct {
    const char *category, *words[4];
} categories[] = {
    {"GEMM", {"Cijk", "gemm", "nvjet", "cublasLt"}},
    {"FA BWD", {"FmhaBwd", "flash_bprop", "fmha_bwd", "ck_fused_attn::dk_dv_reduce_thd"}},
    {"FA FWD", {"FmhaFwd", "flash_fprop", "fmha_fwd"}},
    {"FA V3", {"kernel_func"}},
    {"Conv", {"conv_", "conv.", "conv-"}},
    {"TE", {"transformer_engine", "te_fused_attn"}},
};

static const char *category_in(const char *text)
{
    for (size_t i = 0; i < RTL_COUNT(categories); i++)
        for (size_t at = 0; at < RTL_COUNT(categories[i].words) && categories[i].words[at]; at++)
            if (strstr(text, categories[i].words[at]))
                return categories[i].category;
    return rtl_is_collective(text) ? RTL_XLA_COMMUNICATION : NULL;
}

/* The instruction knows what a library's kernel is for, but attention's kernels know their pass. */
static const char *category_of(const char *kernel, const char *instruction)
{
    const char *own = category_in(kernel), *given = category_in(instruction);
    if (own && (!given || strncmp(own, "FA ", 3) == 0))
        return own;
    return given ? given : RTL_XLA_UNCATEGORIZED;
}

static const char *text_arg(const struct rtl_trace *trace, const struct rtl_op *op,
                            enum rtl_meaning meaning)
{
    const char *text = rtl_text_field(rtl_op_fields(trace, op), meaning);
    return text ? text : "";
}

bool rtl_trace_is_of_xla(const struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->ops.count; i++)
        if (trace->ops.items[i].arg_count &&
            *text_arg(trace, &trace->ops.items[i], RTL_MEANS_HLO_MODULE))
            return true;
    return false;
}

struct site_key {
    const char *module, *instruction;
    int64_t program_id;
    uint64_t name;
};

static const struct rtl_hlo_instruction *
instruction_of(struct rtl_hlo *hlo, const struct site_key *key, const char *kernel)
{
    const struct rtl_hlo_instruction *found = NULL;
    char name[256];
    /* Inside a graph, all kernels name the graph. A fusion's kernel is its own name, with _ for a
     * dot. */
    if (strstr(key->instruction, "command_buffer")) {
        snprintf(name, sizeof name, "%s", kernel);
        char *last = strrchr(name, '_');
        if (last && last[1] && !last[1 + strspn(last + 1, "0123456789")])
            *last = '.';
        return rtl_hlo_find(hlo, key->module, key->program_id, name);
    }
    found = rtl_hlo_find(hlo, key->module, key->program_id, key->instruction);
    /* A collective that was made asynchronous is known by its start. */
    int stem = (int)strcspn(key->instruction, ".");
    snprintf(name, sizeof name, "%.*s-start%s", stem, key->instruction, key->instruction + stem);
    return found ? found : rtl_hlo_find(hlo, key->module, key->program_id, name);
}

static bool add_kernel(struct rtl_xla *xla, struct rtl_strtab *keys, const struct rtl_op *op)
{
    const struct rtl_trace *trace = xla->hlo.trace;
    rtl_str name = op->spelling ? op->spelling : op->name, number;
    const char *kernel = rtl_trace_text(trace, name),
               *instruction = text_arg(trace, op, RTL_MEANS_HLO_INSTRUCTION);
    /* Readers drop an arg that only repeats the name. */
    const struct site_key key = {
        text_arg(trace, op, RTL_MEANS_HLO_MODULE), *instruction ? instruction : kernel,
        rtl_integer_field(rtl_op_fields(trace, op), RTL_MEANS_PROGRAM_ID, RTL_UNKNOWN), name};
    if (!rtl_strtab_intern(keys, &key, sizeof key, &number))
        return false;
    return (number <= xla->sites.count ||
            RTL_PUSH(&xla->sites, (struct rtl_xla_site){name, category_of(kernel, key.instruction),
                                                        instruction_of(&xla->hlo, &key, kernel),
                                                        key.module, key.program_id})) &&
           RTL_PUSH(&xla->kernels, (struct rtl_xla_kernel){.op = op, .site = number - 1});
}

/* Whether its program has no other instruction, which would otherwise come between two runs. */
static bool runs_alone(const struct rtl_xla *xla, const struct rtl_xla_site *site)
{
    for (size_t i = 0; i < xla->sites.count; i++)
        if (xla->sites.items[i].instruction != site->instruction &&
            xla->sites.items[i].program == site->program &&
            strcmp(xla->sites.items[i].module, site->module) == 0)
            return false;
    return true;
}

/* A run of an instruction is its kernels in a row on one stream. */
static bool time_calls(struct rtl_xla *xla)
{
    struct rtl_xla_kernel *kernels = xla->kernels.items;
    struct rtl_map open = {0}; /* by queue: 1 + the kernel that opened its call */
    size_t *openers = calloc(xla->kernels.count + 1, sizeof *openers);
    bool ok = openers != NULL;
    for (size_t i = 0; ok && i < xla->kernels.count; i++) {
        const struct rtl_xla_site *site = &xla->sites.items[kernels[i].site];
        size_t last = rtl_map_get(&open, kernels[i].op->queue);
        bool opens = !last || !site->instruction ||
                     xla->sites.items[kernels[last - 1].site].instruction != site->instruction ||
                     (kernels[last - 1].site == kernels[i].site && runs_alone(xla, site));
        openers[i] = opens ? i : last - 1;
        kernels[openers[i]].call_ns = rtl_add_capped(
            kernels[openers[i]].call_ns, kernels[i].op->end_ns - kernels[i].op->start_ns);
        ok = rtl_map_put(&open, kernels[i].op->queue, openers[i] + 1);
    }
    for (size_t i = 0; ok && i < xla->kernels.count; i++)
        kernels[i].call_ns = kernels[openers[i]].call_ns;
    free(openers);
    rtl_map_free(&open);
    return ok;
}

bool rtl_xla_list_kernels(struct rtl_xla *xla, const struct rtl_trace *trace, struct rtl_error *err)
{
    RTL_ARRAY(struct rtl_keyed) order = {0};
    struct rtl_strtab keys = {0};
    bool ok = true;
    xla->hlo.trace = trace;
    for (uint32_t i = 0; ok && i < trace->ops.count; i++)
        ok = trace->ops.items[i].kind != RTL_OP_KERNEL ||
             RTL_PUSH(&order, (struct rtl_keyed){trace->ops.items[i].start_ns, i});
    ok = ok && rtl_sort_keyed(order.items, order.count);
    for (size_t i = 0; i < order.count; i++)
        order.items[i].key =
            trace->gpus.items[rtl_op_gpu(trace, &trace->ops.items[order.items[i].index])].id;
    ok = ok && rtl_sort_keyed(order.items, order.count);
    for (size_t i = 0; ok && i < order.count; i++)
        ok = add_kernel(xla, &keys, &trace->ops.items[order.items[i].index]);
    free(order.items);
    rtl_strtab_free(&keys);
    return (ok && time_calls(xla) && !xla->hlo.out_of_memory) || rtl_fail_memory(err);
}

void rtl_xla_free(struct rtl_xla *xla)
{
    rtl_hlo_free(&xla->hlo);
    free(xla->sites.items);
    free(xla->kernels.items);
}
