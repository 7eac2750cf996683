/* A GPU's busy time: the union of intervals that arrive late and out of order, in bounded memory.
 */
#include "collector/sinks/meter/busy.h"

#include <string.h>

enum { KEPT = 16384, IN_STRETCH = 256, MOST_STRETCHES = 8192 };

static size_t first_ending_from(const struct busy *busy, int64_t time_ns)
{
    size_t first = 0;
    for (size_t end = busy->recent.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (busy->recent.items[middle].end < time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Exact, but for the one stretch in which a very long kernel began. */
static int64_t fill_older(struct busy *busy, struct rtl_interval work)
{
    struct rtl_interval *first = &busy->older.items->time;
    int64_t gain = 0;
    if (work.start < first->start) {
        busy->older.items->idle_ns += first->start - work.start;
        first->start = work.start;
    }
    for (size_t i = busy->older.count; i-- && busy->older.items[i].time.end > work.start;) {
        struct busy_stretch *stretch = &busy->older.items[i];
        const int64_t length = stretch->time.end - stretch->time.start,
                      shared = RTL_MIN(work.end, stretch->time.end) -
                               RTL_MAX(work.start, stretch->time.start);
        const int64_t filled =
            shared >= length ? stretch->idle_ns
            : shared > 0     ? (int64_t)((double)stretch->idle_ns * (double)shared / (double)length)
                             : 0;
        stretch->idle_ns -= filled;
        gain += filled;
    }
    return gain;
}

static void age(struct busy *busy)
{
    const struct rtl_interval *items = busy->recent.items;
    size_t at = 0;
    if (busy->recent.count < 2 * (size_t)KEPT)
        return;
    if (busy->older.count >= MOST_STRETCHES) {
        busy->older.count /= 2;
        for (size_t i = 0; i < busy->older.count; i++) {
            const struct busy_stretch *pair = &busy->older.items[2 * i];
            busy->older.items[i] = (struct busy_stretch){{pair[0].time.start, pair[1].time.end},
                                                         pair[0].idle_ns + pair[1].idle_ns};
        }
    }
    for (; at < KEPT; at += IN_STRETCH) {
        struct busy_stretch stretch = {{items[at].start, items[at + IN_STRETCH].start}, 0};
        for (size_t i = at; i < at + IN_STRETCH; i++)
            stretch.idle_ns += items[i + 1].start - items[i].end;
        if (!RTL_PUSH(&busy->older, stretch))
            break;
    }
    busy->recent.count -= at;
    memmove(busy->recent.items, items + at, busy->recent.count * sizeof *items);
}

/* Joins the run with the recent intervals that it reaches, into `spare`. */
static int64_t merge(struct busy *busy, size_t *next, const struct rtl_interval *run, size_t count)
{
    const struct rtl_interval *old = busy->recent.items + *next, *const run_end = run + count,
                              *const old_end = busy->recent.items + busy->recent.count;
    const int64_t floor_ns = busy->older.count ? busy->recent.items->start : INT64_MIN;
    struct rtl_interval *const first = busy->spare.items, *out = first;
    int64_t gain = 0;
    while (run < run_end || (old < old_end && old->start <= out[-1].end)) {
        const bool is_old = old < old_end && (run == run_end || old->start <= run->start);
        struct rtl_interval work = is_old ? *old++ : *run++;
        gain -= is_old ? work.end - work.start : 0;
        if (work.start < floor_ns) {
            gain += fill_older(busy, work);
            work = (struct rtl_interval){floor_ns, RTL_MAX(work.end, floor_ns)};
        }
        if (out > first && work.start <= out[-1].end) {
            gain += RTL_MAX(work.end - out[-1].end, 0);
            out[-1].end = RTL_MAX(work.end, out[-1].end);
        } else {
            gain += work.end - work.start;
            *out++ = work;
        }
    }
    busy->spare.count = (size_t)(out - first);
    *next = (size_t)(old - busy->recent.items);
    return gain;
}

/* As all runs are while one queue has the GPU. */
static int64_t append(struct busy *busy, const struct rtl_interval *run, size_t count)
{
    int64_t gain = 0;
    for (size_t i = 0; i < count; i++)
        gain += run[i].end - run[i].start;
    memcpy(busy->recent.items + busy->recent.count, run, count * sizeof *run);
    busy->recent.count += count;
    age(busy);
    return gain;
}

int64_t busy_add(struct busy *busy, const struct rtl_interval *run, size_t count)
{
    const size_t first = count ? first_ending_from(busy, run->start) : 0;
    size_t next = first;
    if (!count || !RTL_RESERVE(&busy->recent, busy->recent.count + count) ||
        !RTL_RESERVE(&busy->spare, busy->recent.count - first + count))
        return 0;
    if (first == busy->recent.count)
        return append(busy, run, count);
    const int64_t gain = merge(busy, &next, run, count);
    struct rtl_interval *items = busy->recent.items;
    memmove(items + first + busy->spare.count, items + next,
            (busy->recent.count - next) * sizeof *items);
    memcpy(items + first, busy->spare.items, busy->spare.count * sizeof *items);
    busy->recent.count += busy->spare.count - (next - first);
    age(busy);
    return gain;
}

int64_t busy_end_before(const struct busy *busy, int64_t time_ns)
{
    size_t at = first_ending_from(busy, time_ns);
    at += at < busy->recent.count && busy->recent.items[at].start <= time_ns;
    return at ? busy->recent.items[at - 1].end : 0;
}

bool busy_find_gap(const struct busy *busy, struct rtl_interval within, int64_t least_ns,
                   struct rtl_interval *gap)
{
    const struct rtl_interval *items = busy->recent.items;
    for (size_t i = first_ending_from(busy, within.start);
         i + 1 < busy->recent.count && items[i + 1].start <= within.end; i++)
        if (items[i + 1].start - items[i].end >= least_ns) {
            *gap = (struct rtl_interval){items[i].end, items[i + 1].start};
            return true;
        }
    return false;
}

void busy_free(struct busy *busy)
{
    free(busy->recent.items);
    free(busy->spare.items);
    free(busy->older.items);
}
