/* The sums of a file that keeps none, from its pages and on all processors. */
#include "analysis/intervals.h"
#include "base/parallel.h"
#include "read/rpd/ops.h"

enum { MOST_PARTS = 16, LEAST_OPS_OF_A_PART = 1 << 16, LIKELY_BITS = 11 };

/* What a row's ids mean is for SQLite to say, which only the first thread may ask. */
struct ids {
    int64_t gpu, type, description;
};

struct sum {
    struct ids ids;
    int64_t count, total_ns, min_ns, max_ns, start_ns, end_ns;
    int64_t unstamped, impossible;
    rtl_str work; /* the number of its GPU and type */
};

struct part {
    struct rtl_strtab sum_keys, work_keys;
    RTL_ARRAY(struct sum) sums;
    RTL_ARRAY(struct rtl_intervals) works;
    rtl_str likely[1 << LIKELY_BITS];
};

/* Counts from 1; 0 when out of memory. */
static rtl_str number_sum(struct part *part, const struct ids *ids)
{
    struct sum sum = {*ids, .min_ns = INT64_MAX, .start_ns = INT64_MAX, .end_ns = INT64_MIN};
    rtl_str number;
    if (!rtl_strtab_intern(&part->sum_keys, ids, sizeof *ids, &number) ||
        number <= part->sums.count)
        return number;
    return rtl_strtab_intern(&part->work_keys, ids, offsetof(struct ids, description), &sum.work) &&
                   RTL_EXTEND(&part->works, (size_t)sum.work + 1) && RTL_PUSH(&part->sums, sum)
               ? number
               : 0;
}

static struct sum *sum_of(struct part *part, struct ids ids)
{
    const uint64_t hash = ((uint64_t)ids.description * 64 + (uint64_t)ids.gpu) * 0x9e3779b97f4a7c15;
    rtl_str *likely = &part->likely[hash >> (64 - LIKELY_BITS)];
    const struct ids *known = *likely ? &part->sums.items[*likely - 1].ids : NULL;
    if (!known || known->description != ids.description || known->gpu != ids.gpu ||
        known->type != ids.type)
        *likely = number_sum(part, &ids);
    return *likely ? &part->sums.items[*likely - 1] : NULL;
}

static bool take_row(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    struct part *part = context;
    const int64_t start_ns = row[START].integer, end_ns = row[END].integer;
    struct sum *sum =
        sum_of(part, (struct ids){row[GPU].integer, row[TYPE].integer, row[DESCRIPTION].integer});
    (void)err;
    if (!sum)
        return false;
    const bool is_unstamped = rpd_is_unstamped(start_ns, end_ns);
    if (is_unstamped || !rtl_times_possible(start_ns, end_ns)) {
        ++*(is_unstamped ? &sum->unstamped : &sum->impossible);
        return true;
    }
    sum->count++;
    sum->total_ns = rtl_add_capped(sum->total_ns, end_ns - start_ns);
    sum->min_ns = RTL_MIN(sum->min_ns, end_ns - start_ns);
    sum->max_ns = RTL_MAX(sum->max_ns, end_ns - start_ns);
    sum->start_ns = RTL_MIN(sum->start_ns, start_ns);
    sum->end_ns = RTL_MAX(sum->end_ns, end_ns);
    return rtl_intervals_add(&part->works.items[sum->work], start_ns, end_ns);
}

struct joining {
    struct op_scan scan;
    struct rtl_op_sums *sums;
    RTL_ARRAY(struct busy {
        struct rtl_intervals work;
        int64_t length_ns;
        bool is_measured;
    })
    gpus;
};

static bool add_sum(struct joining *joining, struct part *part, const struct sum *sum)
{
    struct rpd *rpd = joining->scan.rpd;
    struct rtl_op op = rpd_work_out_meaning(rpd, sum->ids.description, sum->ids.type).op;
    const bool is_kernel = op.kind == RTL_OP_KERNEL;
    if (!rpd->ops_checked && is_kernel && sum->unstamped)
        rpd_count_unstamped(rpd, sum->unstamped);
    if (!rpd->ops_checked && op.kind != RPD_MARKER_KIND)
        rtl_trace_count_flaw(rpd->trace, &rtl_impossible_times,
                             sum->impossible + (is_kernel ? 0 : sum->unstamped));
    if (op.kind >= RTL_OP_OTHER || !sum->count)
        return true;
    op.start_ns = sum->start_ns;
    op.end_ns = sum->end_ns;
    op.queue = rpd_any_queue_of(&joining->scan, sum->ids.gpu);
    const size_t gpu = rtl_op_gpu(rpd->trace, &op);
    return RTL_PUSH(&joining->sums->list,
                    (struct rtl_op_sum){op, sum->count, sum->total_ns, sum->min_ns,
                                        .max_ns = sum->max_ns}) &&
           RTL_EXTEND(&joining->gpus, gpu + 1) &&
           rtl_intervals_take(&joining->gpus.items[gpu].work, &part->works.items[sum->work]);
}

static void measure_gpu(void *gpus, size_t index)
{
    struct busy *busy = (struct busy *)gpus + index;
    busy->is_measured = rtl_intervals_length(&busy->work, &busy->length_ns);
    rtl_intervals_free(&busy->work);
}

static bool join_parts(struct rpd *rpd, struct part *parts, size_t count, struct rtl_op_sums *sums)
{
    struct joining joining = {.scan.rpd = rpd, .sums = sums};
    bool ok = true;
    for (struct part *part = parts; part < parts + count; part++)
        for (size_t i = 0; ok && i < part->sums.count; i++)
            ok = add_sum(&joining, part, &part->sums.items[i]);
    rpd->ops_checked = true;
    rtl_parallel_for(joining.gpus.count, count, measure_gpu, joining.gpus.items);
    for (size_t i = 0; ok && joining.gpus.count && i < sums->list.count; i++) {
        const struct busy *busy =
            &joining.gpus.items[rtl_op_gpu(rpd->trace, &sums->list.items[i].op)];
        sums->list.items[i].gpu_busy_ns = busy->length_ns;
        ok = busy->is_measured;
    }
    free(joining.gpus.items);
    return ok;
}

static void free_part(struct part *part)
{
    for (size_t i = 0; i < part->works.count; i++)
        rtl_intervals_free(&part->works.items[i]);
    free(part->works.items);
    free(part->sums.items);
    rtl_strtab_free(&part->sum_keys);
    rtl_strtab_free(&part->work_keys);
}

bool rpd_add_up_ops(struct rpd *rpd, int64_t least_ops, struct rtl_op_sums *sums,
                    struct rtl_error *err)
{
    int64_t ends[2];
    rtl_find_rowids(rpd->database, "rocpd_op", ends);
    if (ends[0] <= 0 || ends[1] - ends[0] < least_ops - 1)
        return true;
    const size_t count = RTL_MIN(RTL_MIN(rtl_processor_count(), (size_t)MOST_PARTS),
                                 (size_t)(ends[1] - ends[0]) / LEAST_OPS_OF_A_PART + 1);
    struct part *parts = calloc(count, sizeof *parts);
    if (!parts)
        return rtl_fail_memory(err);
    struct rtl_query query = rtl_query_of(rpd->database, "rocpd_op");
    rtl_query_select(&query, RTL_MAIN_TABLE, "gpuId start end description_id opType_id");
    rtl_progress_enter("reading");
    const bool ok = !rtl_query_run_parts(&query, take_row, parts, sizeof *parts, count) ||
                    join_parts(rpd, parts, count, sums);
    rtl_progress_leave();
    for (size_t i = 0; i < count; i++)
        free_part(&parts[i]);
    free(parts);
    return ok || rtl_fail_memory(err);
}
