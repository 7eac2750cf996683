#include "analysis/intervals.h"

#include "base/proto.h"

#include <string.h>

enum { RUN_LENGTH = 1 << 15, LONGEST_VARINT = 10 };

static int64_t take_varint(const uint8_t **from)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*from)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (int64_t)value;
    }
}

static size_t ascent_end(const struct rtl_interval *items, size_t at, size_t count)
{
    while (at + 1 < count && items[at].start <= items[at + 1].start)
        at++;
    return RTL_MIN(at + 1, count);
}

/* Merges neighbouring ascents until one is left: each queue's kernels arrive nearly in order. */
static const struct rtl_interval *sort_by_start(struct rtl_interval *items,
                                                struct rtl_interval *spare, size_t count)
{
    while (ascent_end(items, 0, count) < count) {
        for (size_t to = 0; to < count;) {
            size_t left = to, middle = ascent_end(items, left, count);
            size_t right = middle, end = ascent_end(items, middle, count);
            while (to < end)
                spare[to++] =
                    right == end || (left < middle && items[left].start <= items[right].start)
                        ? items[left++]
                        : items[right++];
        }
        struct rtl_interval *merged = spare;
        spare = items;
        items = merged;
    }
    return items;
}

static struct rtl_interval take_touching(const struct rtl_interval *items, size_t *at, size_t count)
{
    struct rtl_interval joined = items[*at];
    for (++*at; *at < count && items[*at].start <= joined.end; ++*at)
        joined.end = RTL_MAX(joined.end, items[*at].end);
    return joined;
}

static bool pack_recent(struct rtl_intervals *set)
{
    size_t count = set->recent.count, at = 0;
    if (!count)
        return true;
    struct rtl_interval *spare = calloc(count, sizeof *spare + 2 * (size_t)LONGEST_VARINT);
    if (!spare)
        return false;
    const struct rtl_interval *sorted = sort_by_start(set->recent.items, spare, count);
    uint8_t *packed = (uint8_t *)(spare + count), *to = packed;
    struct rtl_interval_run run = {.current = take_touching(sorted, &at, count)};
    for (int64_t last_end = run.current.end; at < count;) {
        struct rtl_interval next = take_touching(sorted, &at, count);
        to = rtl_put_varint(to, (uint64_t)(next.start - last_end));
        to = rtl_put_varint(to, (uint64_t)(next.end - next.start));
        last_end = next.end;
    }
    size_t size = (size_t)(to - packed);
    run.next = (const uint8_t *)rtl_arena_copy(&set->arena, packed, size);
    free(spare);
    if (!run.next)
        return false;
    run.end = run.next + size;
    set->recent.count = 0;
    return RTL_PUSH(&set->runs, run);
}

bool rtl_intervals_add(struct rtl_intervals *set, int64_t start, int64_t end)
{
    if (set->recent.count == RUN_LENGTH && !pack_recent(set))
        return false;
    return RTL_PUSH(&set->recent, (struct rtl_interval){start, end});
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

bool rtl_intervals_length(struct rtl_intervals *set, int64_t *length)
{
    *length = 0;
    if (!pack_recent(set))
        return false;
    size_t count = set->runs.count;
    if (!count)
        return true;
    struct rtl_interval_run *heap = malloc(count * sizeof *heap);
    if (!heap)
        return false;
    memcpy(heap, set->runs.items, count * sizeof *heap);
    for (size_t at = count / 2; at--;)
        sift_down(heap, count, at);
    for (int64_t covered = heap->current.start; count; sift_down(heap, count, 0)) {
        struct rtl_interval *next = &heap->current;
        if (next->end > covered) {
            *length += next->end - RTL_MAX(next->start, covered);
            covered = next->end;
        }
        if (heap->next == heap->end) {
            *heap = heap[--count];
        } else {
            next->start = next->end + take_varint(&heap->next);
            next->end = next->start + take_varint(&heap->next);
        }
    }
    free(heap);
    return true;
}

void rtl_intervals_free(struct rtl_intervals *set)
{
    free(set->recent.items);
    free(set->runs.items);
    rtl_arena_free(&set->arena);
    *set = (struct rtl_intervals){0};
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_interval *)left)->start,
                     ((const struct rtl_interval *)right)->start);
}

size_t rtl_join_intervals(struct rtl_interval *items, size_t count)
{
    rtl_sort(items, count, sizeof *items, by_start);
    size_t kept = 0;
    for (size_t at = 0; at < count; kept++)
        items[kept] = take_touching(items, &at, count);
    return kept;
}

int64_t rtl_covered_by(const struct rtl_interval *joined, size_t count,
                       struct rtl_interval interval)
{
    size_t at = 0;
    for (size_t end = count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (joined[middle].end <= interval.start)
            at = middle + 1;
        else
            end = middle;
    }
    int64_t covered = 0;
    for (; at < count && joined[at].start < interval.end; at++)
        covered +=
            RTL_MIN(joined[at].end, interval.end) - RTL_MAX(joined[at].start, interval.start);
    return covered;
}
