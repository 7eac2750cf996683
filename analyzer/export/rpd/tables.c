/* The small tables: what events refer to, samples, and what is known of the run. */
#include "export/rpd/export.h"

#include "export/rpd/pc_samples.h"
#include "export/rpd/sites.h"
#include "model/recording.h"

#include <math.h>

int64_t rpd_queue_id(struct rpd_export *rpd, const struct rtl_op *op)
{
    const uint64_t *known = rtl_map_find(&rpd->queue_ids, op->queue);
    if (known)
        return (int64_t)*known;
    const struct rtl_queue *queue = &rpd->trace->queues.items[op->queue];
    int64_t id = rtl_known_or_zero(queue->id != RTL_UNKNOWN ? queue->id : queue->stream);
    int64_t gpu = rtl_gpu_number(rpd->trace, queue->gpu);
    /* Work with no GPU goes on GPU 0, and shares its numbers. */
    size_t place = gpu ? queue->gpu : 0;
    bool is_new = false;
    rpd->trace->out_of_memory |=
        !RTL_EXTEND(&rpd->queues_by_gpu, place + 1) ||
        !rtl_claim(&rpd->queues_by_gpu.items[place], queue->pid, id, &id, &is_new) ||
        !rtl_map_put(&rpd->queue_ids, op->queue, (uint64_t)id);
    if (is_new && queue->pid != RTL_UNKNOWN)
        rtl_rpd_run(rpd->writer, "INSERT INTO rtl_queue VALUES (?, ?, ?, ?)", "lllt", gpu, id,
                    queue->pid, op->kind == RTL_OP_COPY ? "copy" : "compute");
    return id;
}

int64_t rpd_symbol_id(struct rpd_export *rpd, const struct rtl_op *kernel)
{
    const struct rtl_shape *shape = &rpd->trace->shapes.items[kernel->shape];
    const uint32_t key[] = {kernel->name, kernel->spelling, shape->vgpr, shape->agpr, shape->sgpr};
    size_t limit = rtl_strtab_limit(&rpd->symbols);
    rtl_str id;
    rpd->trace->out_of_memory |= !rtl_strtab_intern(&rpd->symbols, key, sizeof key, &id);
    if (id == limit)
        rtl_rpd_run(rpd->writer,
                    "INSERT INTO rtl_symbol (id, name, mangled, vgpr, agpr, sgpr) VALUES (?1, ?2, "
                    "CASE WHEN ?3 GLOB '*.kd' THEN substr(?3, 1, length(?3) - 3) ELSE ?3 END, "
                    "nullif(?4, 0), CASE WHEN ?4 OR ?5 THEN ?5 END, nullif(?6, 0))",
                    "lttlll", (int64_t)id, rpd_valid_text(rpd, kernel->name),
                    rpd_valid_text(rpd, kernel->spelling ? kernel->spelling : kernel->name),
                    (int64_t)shape->vgpr, (int64_t)shape->agpr, (int64_t)shape->sgpr);
    return id;
}

/* A value holds until the counter's next sample. */
bool rpd_export_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct rpd_export *rpd = context;
    const struct rtl_counter *counter = &rpd->trace->counters.items[sample->counter];
    char value[RTL_NUMBER_ROOM];
    if (!isfinite(sample->value))
        return true;
    *rtl_put_real(value, sample->value) = '\0';
    int64_t id = ++rpd->last_id;
    rtl_rpd_run(rpd->writer, "UPDATE rocpd_monitor SET end = max(start, ?) WHERE id = ?", "ll",
                sample->time_ns, (int64_t)rtl_map_get(&rpd->last_samples, sample->counter));
    rtl_rpd_run(rpd->writer, "INSERT INTO rocpd_monitor VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6)",
                "ltltlt", id, counter->gpu ? "gpu" : "cpu",
                rtl_gpu_number(rpd->trace, counter->gpu), rpd_valid_text(rpd, counter->name),
                sample->time_ns, value);
    return rtl_map_put(&rpd->last_samples, sample->counter, (uint64_t)id) || rtl_fail_memory(err);
}

static void write_places(struct rpd_export *rpd)
{
    const struct rtl_trace *trace = rpd->trace;
    for (size_t i = 1; i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        rtl_rpd_run(
            rpd->writer,
            "INSERT INTO rtl_process VALUES (?, ?, NULL, ?, ?, ?, nullif(?, ''), nullif(?, ''), "
            "nullif(?, -1), CAST(? AS INTEGER), nullif(?, ''))",
            "lltllttitt", (int64_t)i, process->pid, rpd_valid_text(rpd, process->name),
            process->start_ns, process->end_ns, rpd_valid_text(rpd, process->mode),
            rpd_valid_text(rpd, process->runtime), process->rank - 1,
            process->rank ? rtl_trace_property(trace, "world_size") : NULL,
            rpd_valid_text(rpd, process->host));
        for (enum rtl_recordable what = 0; what < RTL_RECORDABLES; what++)
            if (process->unrecorded >> what & 1)
                rtl_rpd_run(rpd->writer, "INSERT INTO rtl_unrecorded VALUES (?, ?)", "lt",
                            (int64_t)i, rtl_recordables[what].name);
    }
    for (uint32_t i = 1; i < trace->threads.count; i++)
        if (trace->threads.items[i].name)
            rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_thread VALUES (?, ?, ?)", "llt",
                        rtl_known_or_zero(rtl_thread_pid(trace, i)),
                        rtl_known_or_zero(trace->threads.items[i].tid),
                        rpd_valid_text(rpd, trace->threads.items[i].name));
    for (uint32_t i = 1; i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_gpu VALUES (?, ?, ?, ?, ?, ?)",
                    "lttttl", rtl_gpu_number(trace, i), rpd_valid_text(rpd, gpu->architecture),
                    rpd_valid_text(rpd, gpu->product), rpd_valid_text(rpd, gpu->pci),
                    rpd_valid_text(rpd, gpu->uuid), (int64_t)gpu->compute_units);
    }
}

static void write_pc_samples(struct rpd_export *rpd)
{
    struct rtl_trace *trace = rpd->trace;
    for (size_t i = 0; i < trace->pc_samples.count; i++) {
        const struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        rtl_rpd_add_pc_sample(rpd->writer, sample,
                              sample->gpu ? rtl_gpu_number(trace, sample->gpu) : RTL_UNKNOWN,
                              (int64_t)rtl_map_get(&rpd->op_ids, rtl_op_key_hash(sample->op)));
    }
    int64_t *counts = rtl_count_pc_samples(trace);
    if (counts)
        rtl_rpd_add_hot_spots(rpd->writer, trace, counts);
    trace->out_of_memory |= !counts;
    free(counts);
}

/* These describe the file that was read, and not the run. */
static bool is_about_the_file(const char *key)
{
    return strcmp(key, "format_version") == 0 || strcmp(key, "version") == 0 ||
           strcmp(key, "schema_version") == 0 || strcmp(key, "converted_from") == 0;
}

void rpd_export_tables(struct rpd_export *rpd)
{
    struct rtl_trace *trace = rpd->trace;
    write_places(rpd);
    rtl_rpd_add_sites(rpd->writer, trace);
    rtl_rpd_set_metadata(rpd->writer, "rtl::converted_from", trace->format);
    /* The model has losses for the whole trace, so they belong to no process. */
    for (size_t i = 0; i < trace->losses.count; i++) {
        const struct rtl_loss *loss = &trace->losses.items[i];
        rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_lost VALUES (0, ?, ?, ?, ?)", "tttl",
                    rpd_valid_text(rpd, loss->kind), rpd_valid_text(rpd, loss->cause),
                    rpd_valid_text(rpd, loss->detail), loss->count);
    }
    for (size_t i = 0; i < trace->batches.capacity; i++) {
        const struct rtl_map_slot batch = trace->batches.slots[i];
        if (batch.key)
            rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_batch VALUES (?, ?)", "tl",
                        rpd_valid_text(rpd, (rtl_str)batch.key), (int64_t)batch.value);
    }
    write_pc_samples(rpd);
    for (size_t i = 0; i < trace->incidents.count; i++) {
        const struct rtl_incident *incident = &trace->incidents.items[i];
        rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_incident VALUES (?, ?, ?)", "tlt",
                    rpd_valid_text(rpd, incident->kind), incident->time_ns,
                    rpd_valid_text(rpd, incident->text));
    }
    for (size_t i = 0; i < trace->notes.count; i++)
        rtl_rpd_run(rpd->writer, "INSERT OR IGNORE INTO rtl_note VALUES (0, ?)", "t",
                    rpd_valid_text(rpd, trace->notes.items[i]));
    for (size_t i = 0; i < trace->properties.count; i++) {
        const struct rtl_property *property = &trace->properties.items[i];
        const char *key = rpd_valid_text(rpd, property->key);
        if (!is_about_the_file(key))
            rtl_rpd_run(rpd->writer,
                        "INSERT INTO rocpd_metadata (tag, value) VALUES ('rtl::' || ?, ?)", "tt",
                        key, rpd_valid_text(rpd, property->value));
    }
}
