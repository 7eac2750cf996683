/* The length of a union of intervals that arrive in any order. */
#include "analysis/intervals.h"

#include "base/sort.h"
#include "syntax/proto.h"

#include <string.h>

enum { RUN_LENGTH = 1 << 13, LONGEST_VARINT = 10 };

/* `from` plus the run's next varint. */
static int64_t take_step(struct rtl_interval_run *run, int64_t from)
{
    uint64_t step = 0;
    for (int shift = 0; run->next < run->end && shift < 64; shift += 7) {
        const uint8_t byte = *run->next++;
        step |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return (int64_t)((uint64_t)from + step);
}

static struct rtl_interval take_touching(const struct rtl_interval *items, size_t *at, size_t count)
{
    struct rtl_interval joined = items[*at];
    for (++*at; *at < count && items[*at].start <= joined.end; ++*at)
        joined.end = RTL_MAX(joined.end, items[*at].end);
    return joined;
}

bool rtl_pack_intervals(struct rtl_interval *items, size_t count, struct rtl_packed_run *run)
{
    uint8_t *const packed =
        rtl_sort_by_key(items, count, sizeof *items) ? malloc(count * 2 * LONGEST_VARINT) : NULL;
    if (!packed)
        return false;
    uint8_t *to = packed;
    int64_t last_end = run->start = items->start;
    for (size_t at = 0; at < count;) {
        struct rtl_interval next = take_touching(items, &at, count);
        to = rtl_put_varint(to, (uint64_t)next.start - (uint64_t)last_end);
        to = rtl_put_varint(to, (uint64_t)next.end - (uint64_t)next.start);
        last_end = next.end;
    }
    run->size = (size_t)(to - packed);
    if ((run->bytes = malloc(run->size)))
        memcpy(run->bytes, packed, run->size);
    free(packed);
    return run->bytes;
}

static bool pack_recent(struct rtl_intervals *set)
{
    if (!set->recent.count)
        return true;
    if (!RTL_RESERVE(&set->runs, set->runs.count + 1) ||
        !rtl_pack_intervals(set->recent.items, set->recent.count,
                            &set->runs.items[set->runs.count]))
        return false;
    set->runs.count++;
    set->recent.count = 0;
    return true;
}

bool rtl_intervals_add(struct rtl_intervals *set, int64_t start, int64_t end)
{
    if (set->recent.count == RUN_LENGTH && !pack_recent(set))
        return false;
    return RTL_PUSH(&set->recent, (struct rtl_interval){start, end});
}

bool rtl_intervals_take(struct rtl_intervals *set, struct rtl_intervals *other)
{
    if (!pack_recent(other) || !RTL_RESERVE(&set->runs, set->runs.count + other->runs.count + 1))
        return false;
    while (other->runs.count)
        set->runs.items[set->runs.count++] = other->runs.items[--other->runs.count];
    return true;
}

static void sift_down(struct rtl_interval_run *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].current.start < heap[child].current.start;
        if (heap[at].current.start <= heap[child].current.start)
            return;
        struct rtl_interval_run parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void sweep_until(struct rtl_sweep *sweep, int64_t until)
{
    struct rtl_interval_run *heap = sweep->heap.items;
    for (; sweep->heap.count && heap->current.start <= until;
         sift_down(heap, sweep->heap.count, 0)) {
        struct rtl_interval *next = &heap->current;
        if (next->end > sweep->covered) {
            sweep->length += next->end - RTL_MAX(next->start, sweep->covered);
            sweep->covered = next->end;
        }
        if (heap->next == heap->end) {
            free(heap->bytes); /* NOLINT(clang-analyzer-unix.Malloc): each run has its own */
            *heap = heap[--sweep->heap.count];
        } else {
            next->start = take_step(heap, next->end);
            next->end = take_step(heap, next->start);
        }
    }
}

bool rtl_sweep_add(struct rtl_sweep *sweep, struct rtl_packed_run run)
{
    sweep_until(sweep, run.start);
    sweep->covered = sweep->length ? RTL_MAX(sweep->covered, run.start) : run.start;
    uint8_t *bytes = malloc(run.size + 1);
    if (!bytes || !RTL_RESERVE(&sweep->heap, sweep->heap.count + 1)) {
        free(bytes);
        return false;
    }
    memcpy(bytes, run.bytes, run.size);
    /* All the others go on later, so this one belongs at the top. */
    for (size_t at = sweep->heap.count++; at; at = (at - 1) / 2)
        sweep->heap.items[at] = sweep->heap.items[(at - 1) / 2];
    sweep->heap.items[0] =
        (struct rtl_interval_run){{run.start, run.start}, bytes, bytes, bytes + run.size};
    return true;
}

int64_t rtl_sweep_finish(struct rtl_sweep *sweep)
{
    sweep_until(sweep, INT64_MAX);
    const int64_t length = sweep->length;
    free(sweep->heap.items);
    *sweep = (struct rtl_sweep){0};
    return length;
}

static int run_order(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_packed_run *)left)->start,
                     ((const struct rtl_packed_run *)right)->start);
}

bool rtl_intervals_length(struct rtl_intervals *set, int64_t *length)
{
    struct rtl_sweep sweep = {0};
    bool ok = pack_recent(set);
    RTL_SORT(&set->runs, run_order);
    for (size_t i = 0; ok && i < set->runs.count; i++)
        ok = rtl_sweep_add(&sweep, set->runs.items[i]);
    *length = rtl_sweep_finish(&sweep);
    return ok;
}

/* Each edge of an interval counts the length that lies before it, an end for and a start against.
 */
bool rtl_intervals_cover(struct rtl_intervals *set, const struct rtl_interval *others, size_t count,
                         int64_t *covered)
{
    struct rtl_keyed *edges = malloc((2 * count + 1) * sizeof *edges);
    struct rtl_sweep sweep = {0};
    uint64_t sum = 0;
    for (size_t i = 0; edges && i < 2 * count; i++)
        edges[i] = (struct rtl_keyed){i % 2 ? others[i / 2].end : others[i / 2].start, i % 2};
    bool ok = edges && rtl_sort_keyed(edges, 2 * count) && pack_recent(set);
    RTL_SORT(&set->runs, run_order);
    for (size_t i = 0, run = 0; ok && i < 2 * count; i++) {
        for (; ok && run < set->runs.count && set->runs.items[run].start <= edges[i].key; run++)
            ok = rtl_sweep_add(&sweep, set->runs.items[run]);
        sweep_until(&sweep, edges[i].key);
        const int64_t before =
            sweep.length - (sweep.length ? RTL_MAX(sweep.covered - edges[i].key, 0) : 0);
        sum += edges[i].index ? (uint64_t)before : -(uint64_t)before;
    }
    *covered = (int64_t)RTL_MIN(sum, (uint64_t)INT64_MAX);
    rtl_sweep_finish(&sweep);
    free(edges);
    return ok;
}

void rtl_intervals_free(struct rtl_intervals *set)
{
    for (size_t i = 0; i < set->runs.count; i++)
        free(set->runs.items[i].bytes);
    free(set->recent.items);
    free(set->runs.items);
    *set = (struct rtl_intervals){0};
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_interval *)left)->start,
                     ((const struct rtl_interval *)right)->start);
}

size_t rtl_join_intervals(struct rtl_interval *items, size_t count)
{
    if (!rtl_sort_by_key(items, count, sizeof *items))
        rtl_sort(items, count, sizeof *items, by_start); /* which can do without memory */
    size_t kept = 0;
    for (size_t at = 0; at < count; kept++)
        items[kept] = take_touching(items, &at, count);
    return kept;
}

int64_t rtl_covered_by(const struct rtl_interval *joined, size_t count,
                       struct rtl_interval interval)
{
    size_t at = RTL_LOWER_BOUND(joined, count, end, interval.start);
    int64_t covered = 0;
    for (; at < count && joined[at].start < interval.end; at++)
        covered +=
            RTL_MIN(joined[at].end, interval.end) - RTL_MAX(joined[at].start, interval.start);
    return covered;
}
