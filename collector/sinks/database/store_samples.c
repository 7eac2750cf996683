/* PC samples. Their blocks are kept packed until the end, when all their kernels are known. */
#include "collector/sampling/places.h"
#include "collector/sampling/runs.h"
#include "collector/sinks/database/store.h"
#include "export/rpd/pc_samples.h"

#include <zstd.h>

enum { ROW_BYTES = 48 };

bool store_samples(struct store *store, const struct spool_block *block)
{
    const size_t bytes = decoder_used_bytes(block), count = bytes / sizeof(struct spool_sample);
    if (!count || ((const struct spool_record *)block->data)->type != SPOOL_RECORD_SAMPLE)
        return false;
    /* Smaller than their rows, which then leave none of these pages empty. */
    char packed[ZSTD_COMPRESSBOUND(SPOOL_DATA_BYTES)];
    const size_t size = ZSTD_compress(packed, sizeof packed, block->data, bytes, 1);
    if (ZSTD_isError(size)) {
        rtl_rpd_fail_memory(store->writer);
    } else if (store_admits_events(store, block, SPOOL_SAMPLE, 2 * size + count * ROW_BYTES,
                                   count)) {
        store->owed_bytes += (int64_t)(size + count * ROW_BYTES); /* with the journal's copy */
        rtl_rpd_run(store->writer, "INSERT INTO rtl_work_samples (process, records) VALUES (?, ?)",
                    "lb", block->process_id, packed, size);
    }
    return true;
}

struct resolving {
    struct store *store;
    struct rtl_trace *trace; /* of texts and hot spots */
    struct places places;
    struct runs runs;
    RTL_ARRAY(int64_t) counts; /* by hot spot */
    void (*visit)(struct resolving *resolving, const struct spool_sample *sample);

    /* Of the block that is being read. */
    uint64_t process_id;
    bool was_paused, was_filtered, has_unfinished;
};

static void lose(struct resolving *resolving, enum spool_loss cause)
{
    losses_add(&resolving->store->losses, resolving->process_id, SPOOL_SAMPLE, cause, 1);
}

static void note_place(struct resolving *resolving, const struct spool_sample *sample)
{
    places_get(&resolving->places, sample, resolving->process_id);
}

static void lose_for_room(struct resolving *resolving, const struct spool_sample *sample)
{
    (void)sample;
    lose(resolving, SPOOL_LOST_DISK_FULL);
}

static uint32_t hot_spot_of(struct rtl_trace *trace, const struct spool_sample *sample,
                            const struct place *place, const struct run *run)
{
    enum { LDS = 4, HARDWARE_TYPES = 14 };
    struct rtl_hot_spot spot = {run && run->name ? run->name : place->function, place->instruction,
                                place->source, .code = place->code_number,
                                .address = place->code ? (int64_t)place->address : RTL_UNKNOWN};
    /* The hardware's numbers leave out NONE, and LDS_DIRECT. */
    if (sample->is_stochastic) {
        const int type =
            sample->type < HARDWARE_TYPES ? sample->type + 1 + (sample->type > LDS) : 0;
        spot.issue = sample->issued ? RTL_ISSUED : RTL_STALLED;
        spot.type = rtl_trace_string(trace, rtl_pc_types[type]);
        spot.reason = rtl_trace_string(trace, rtl_pc_reasons[sample->reason + 1]);
    }
    return rtl_trace_hot_spot(trace, &spot);
}

/* A kernel that has no row was left out on purpose, or had no times, or never ended. */
static bool is_unwanted(const struct resolving *resolving, const struct spool_sample *sample)
{
    return (resolving->was_paused || resolving->was_filtered) &&
           !(resolving->has_unfinished && runs_end_before(&resolving->runs, sample));
}

static void add_row(struct resolving *resolving, const struct spool_sample *sample)
{
    struct store *store = resolving->store;
    const struct place *place = places_get(&resolving->places, sample, resolving->process_id);
    if (!place || (store->until_ns && sample->time_ns > store->until_ns))
        return;
    const struct run *run = runs_find(&resolving->runs, sample, place->function);
    if (store->from_ns && sample->time_ns <= store->from_ns) {
        lose(resolving, SPOOL_LOST_KEEP_LAST);
    } else if (!run && is_unwanted(resolving, sample)) {
        lose(resolving, resolving->was_paused ? SPOOL_LOST_PAUSED : SPOOL_LOST_FILTERED);
    } else {
        const struct rtl_pc_sample row = {sample->time_ns, .exec_mask = sample->exec_mask,
                                          hot_spot_of(resolving->trace, sample, place, run),
                                          .waves = sample->waves};
        if (RTL_EXTEND(&resolving->counts, (size_t)row.spot + 1))
            resolving->counts.items[row.spot]++;
        else
            resolving->trace->out_of_memory = true;
        rtl_rpd_add_pc_sample(store->writer, &row, sample->gpu, run ? run->id : 0);
    }
}

static void visit_block(void *context, sqlite3_stmt *row)
{
    struct resolving *resolving = context;
    struct spool_sample samples[SPOOL_DATA_BYTES / sizeof(struct spool_sample) + 1];
    const void *packed = sqlite3_column_blob(row, 2);
    const size_t bytes =
        ZSTD_decompress(samples, sizeof samples, packed, (size_t)sqlite3_column_bytes(row, 2));
    if (ZSTD_isError(bytes)) {
        store_cut_short(resolving->store, "some PC samples could not be read back");
        return;
    }
    resolving->process_id = (uint64_t)sqlite3_column_int64(row, 1);
    resolving->was_paused = sqlite3_column_int(row, 3);
    resolving->was_filtered = sqlite3_column_int(row, 4);
    resolving->has_unfinished = sqlite3_column_int(row, 5);
    for (const struct spool_sample *each = samples; each < samples + bytes / sizeof *each; each++)
        if (each->head.type == SPOOL_RECORD_SAMPLE &&
            rtl_times_possible(each->time_ns, each->time_ns))
            resolving->visit(resolving, each);
    /* At once, so that the rows take its pages. */
    if (resolving->visit == add_row)
        rtl_rpd_run(resolving->store->writer, "DELETE FROM rtl_work_samples WHERE id = ?", "l",
                    sqlite3_column_int64(row, 0));
}

#define LOST_KERNELS(condition) \
    "process IN (SELECT process_id FROM rtl_lost WHERE kind = 'kernel' AND " condition ")"

static void visit_samples(struct resolving *resolving,
                          void (*visit)(struct resolving *, const struct spool_sample *))
{
    static const char sql[] =
        "SELECT id, process, records, " LOST_KERNELS("detail = 'paused'") ", " LOST_KERNELS(
            "detail = 'kernel'") ", " LOST_KERNELS("cause = 'unfinished'") " FROM rtl_work_samples";
    resolving->visit = visit;
    rtl_rpd_each_row(resolving->store->writer, sql, 0, visit_block, resolving);
}

struct asking {
    struct rtl_trace *trace;
    rtl_str answer;
};

static void take_answer(void *context, int64_t number, const char *text)
{
    (void)number;
    struct asking *asking = context;
    asking->answer = rtl_trace_string(asking->trace, text);
}

static const char *ask(const struct resolving *resolving, const char *sql, int64_t id)
{
    struct asking asking = {resolving->trace, 0};
    rtl_rpd_each(resolving->store->writer, sql, id, take_answer, &asking);
    return rtl_trace_text(resolving->trace, asking.answer);
}

static const char *architecture_of(void *resolving, int64_t gpu)
{
    return ask(resolving, "SELECT 0, architecture FROM rtl_gpu WHERE gpuId = ?", gpu);
}

static const char *runtime_of(void *resolving, int64_t process_id)
{
    return ask(resolving, "SELECT 0, runtime FROM rtl_process WHERE id = ?", process_id);
}

static void resolve(struct resolving *resolving)
{
    struct store *store = resolving->store;
    struct rtl_trace *trace = resolving->trace;
    /* Unfinished kernels may have been counted only just now. */
    losses_write(&store->losses, store->writer);
    losses_clear(&store->losses);
    visit_samples(resolving, note_place);
    places_describe(&resolving->places,
                    &(struct place_setting){store->job_folder, store->naming, architecture_of,
                                            runtime_of, resolving});
    runs_read(&resolving->runs, store->writer);
    visit_samples(resolving, add_row);
    if (trace->out_of_memory)
        return;
    rtl_rpd_add_hot_spots(store->writer, trace, resolving->counts.items);
    for (size_t i = 0; i < trace->notes.count; i++)
        store_note(store, rtl_trace_text(trace, trace->notes.items[i]));
}

void store_resolve_samples(struct store *store)
{
    if (!rtl_rpd_number(store->writer, "SELECT 1 FROM rtl_work_samples", ""))
        return;
    struct rtl_trace *trace = rtl_trace_create("");
    struct resolving resolving = {store, trace, .places.trace = trace, .runs.trace = trace};
    /* The counts of what was lost matter more than these rows, and must still find room. */
    if (store->full && store->full_cause == SPOOL_LOST_DISK_FULL)
        visit_samples(&resolving, lose_for_room);
    else if (trace)
        resolve(&resolving);
    if (!trace || trace->out_of_memory)
        rtl_rpd_fail_memory(store->writer);
    places_free(&resolving.places);
    runs_free(&resolving.runs);
    free(resolving.counts.items);
    rtl_trace_destroy(trace);
}
