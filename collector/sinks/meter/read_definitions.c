/* Kernels' names and GEMMs' shapes, as the meter needs them. */
#include "collector/sinks/meter/meter.h"

#include "analysis/categories.h"
#include "analysis/collective.h"
#include "collector/decoder/decoder.h"
#include "collector/sinks/live/names.h"
#include "spool/sites.h"

static uint8_t category_for(struct job_metrics *job, const char *name)
{
    uint8_t at = 0;
    while (at < METRICS_CATEGORIES - 1 && *job->categories[at] &&
           strcmp(job->categories[at], name) != 0)
        at++;
    if (!*job->categories[at])
        snprintf(job->categories[at], sizeof *job->categories, "%s", name);
    return at;
}

struct meter_symbol meter_name_kernel(struct meter *meter, const char *name)
{
    struct job_metrics *job = &meter->metrics.job;
    struct rtl_pattern *pattern = meter->patterns[TRIGGER_KERNEL];
    struct meter_symbol symbol = {rtl_strtab_find(&meter->names->strings, name, strlen(name)),
                                  category_for(job, rtl_kernel_category(name)),
                                  rtl_is_collective(name), .is_known = true};
    symbol.is_watched = pattern ? rtl_pattern_found(pattern, name) : !symbol.is_collective;
    if (!symbol.name && rtl_strtab_limit(&meter->names->strings) < METRICS_MOST_KERNELS) {
        symbol.name = rtl_trace_string(meter->names, name);
        names_add(meter->names_file, NAME_OF_TOTAL(symbol.name), name);
        job->kernel_count = (uint32_t)rtl_strtab_limit(&meter->names->strings);
    }
    return symbol;
}

static void define_symbol(struct meter *meter, struct meter_process *process, uint64_t id,
                          const struct spool_symbol *record)
{
    const size_t before = offsetof(struct spool_symbol, name);
    /* The last part of a name that is longer than a block says nothing. */
    char *name =
        record->head.bytes > before && !record->earlier_part
            ? decoder_kernel_name(record->name, strnlen(record->name, record->head.bytes - before),
                                  meter->naming)
            : NULL;
    uint64_t *value = name ? rtl_map_at(&process->symbols, id) : NULL;
    if (value) {
        const struct meter_symbol symbol = meter_name_kernel(meter, name);
        memcpy(value, &symbol, sizeof *value);
    }
    free(name);
}
_Static_assert(sizeof(struct meter_symbol) == sizeof(uint64_t), "it is a map's value");

/* A call that launches several kernels counts at its first. */
static void define_site(struct meter_process *process, const struct spool_numbered *record)
{
    const struct spool_shape *shape = (const struct spool_shape *)record;
    const struct spool_join *join = (const struct spool_join *)record;
    double flops = 0;
    if (record->head.type == SPOOL_RECORD_JOIN) {
        flops = join->kind == SPOOL_LATER_LAUNCH ? 0 : meter_flops_at(process, join->inner);
    } else if (record->head.bytes >= sizeof *shape && !shape->is_convolution) {
        flops = 2;
        for (int word = SPOOL_GEMM_M; word <= SPOOL_GEMM_BATCH; word++)
            flops *= (double)RTL_MAX(shape->gemm[word], word == SPOOL_GEMM_BATCH);
    }
    if (flops > 0 && record->number && record->number <= SPOOL_MOST_SITES &&
        RTL_EXTEND(&process->flops, (size_t)record->number + 1))
        process->flops.items[record->number] = flops;
}

void meter_read_definitions(struct meter *meter, struct meter_process *process,
                            const struct spool_block *block, uint32_t *at)
{
    struct decoder decoder = decoder_of(block);
    for (const struct spool_record *record; (record = decoder_next_record(&decoder));) {
        if (decoder.at <= *at)
            continue;
        if (record->type == SPOOL_RECORD_SYMBOL)
            define_symbol(meter, process, decoder.id, (const struct spool_symbol *)record);
        else if (record->type == SPOOL_RECORD_SHAPE || record->type == SPOOL_RECORD_JOIN)
            define_site(process, (const struct spool_numbered *)record);
    }
    *at = decoder.used;
}
