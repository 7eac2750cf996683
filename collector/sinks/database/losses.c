/* The counts in rtl_lost, of events that did not reach the database. */
#include "collector/sinks/database/losses.h"

#include "collector/job/tally.h"

static const char *const event_names[SPOOL_EVENT_COUNT] = {
    [SPOOL_KERNEL] = "kernel", [SPOOL_COPY] = "copy", [SPOOL_CALL] = "call",
    [SPOOL_MARKER] = "marker", [SPOOL_WAIT] = "wait", [SPOOL_COUNTS] = "counters",
    [SPOOL_SAMPLE] = "sample",
};

static const struct {
    const char *cause, *detail;
} loss_names[SPOOL_LOSS_COUNT] = {
    [SPOOL_LOST_OWN_SIGNAL] = {"mode", "own_signal"},
    [SPOOL_LOST_PAUSED] = {"filter", "paused"},
    [SPOOL_LOST_FILTERED] = {"filter", "kernel"},
    [SPOOL_LOST_POOL] = {"pool", ""},
    [SPOOL_LOST_SPOOL_FULL] = {"disk", "spool"},
    [SPOOL_LOST_UNFINISHED] = {"unfinished", ""},
    [SPOOL_LOST_BAD_STAMPS] = {"bad_stamps", ""},
    [SPOOL_LOST_SHARED_SIGNAL] = {"bad_stamps", "shared_signal"},
    [SPOOL_LOST_COLLECTIVE] = {"waits", "collective"},
    [SPOOL_LOST_OVERDUE] = {"waits", "overdue"},
    [SPOOL_LOST_NO_COUNTERS] = {"unavailable", ""},
    [SPOOL_LOST_DISK_FULL] = {"disk", "database"},
    [SPOOL_LOST_MAX_SIZE] = {"disk", "max_size"},
    [SPOOL_LOST_DELETED] = {"disk", "deleted"},
    [SPOOL_LOST_KEEP_LAST] = {"filter", "keep_last"},
};

void losses_add(struct losses *losses, uint64_t process_id, enum spool_event event,
                enum spool_loss cause, uint64_t more)
{
    uint64_t key = (process_id * SPOOL_EVENT_COUNT + event) * SPOOL_LOSS_COUNT + cause;
    uint64_t *count = rtl_map_at(&losses->counts, key);
    if (count)
        *count += more;
}

void losses_write(const struct losses *losses, struct rtl_rpd_writer *writer)
{
    for (size_t i = 0; i < losses->counts.capacity; i++) {
        const struct rtl_map_slot slot = losses->counts.slots[i];
        const uint64_t cause = slot.key % SPOOL_LOSS_COUNT, rest = slot.key / SPOOL_LOSS_COUNT;
        if (slot.key)
            rtl_rpd_run(writer,
                        "INSERT INTO rtl_lost VALUES (?, ?, ?, ?, ?) ON CONFLICT (process_id, "
                        "kind, cause, detail) DO UPDATE SET count = count + excluded.count",
                        "ltttl", rest / SPOOL_EVENT_COUNT, event_names[rest % SPOOL_EVENT_COUNT],
                        loss_names[cause].cause, loss_names[cause].detail, slot.value);
    }
}

void losses_clear(struct losses *losses)
{
    rtl_map_free(&losses->counts);
    *losses = (struct losses){0};
}

static void write_count(struct rtl_rpd_writer *writer, uint64_t process_id, enum spool_event event,
                        enum spool_loss cause, int64_t count)
{
    if (count > 0)
        rtl_rpd_run(writer, "INSERT OR REPLACE INTO rtl_lost VALUES (?, ?, ?, ?, ?)", "ltttl",
                    process_id, event_names[event], loss_names[cause].cause,
                    loss_names[cause].detail, count);
}

void losses_write_job(const struct spool_job *job, struct rtl_rpd_writer *writer)
{
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++) {
        write_count(writer, 0, event, SPOOL_LOST_KEEP_LAST,
                    (int64_t)tally_sum(&job->pushed_out)->events[event]);
        write_count(writer, 0, event, SPOOL_LOST_DISK_FULL,
                    (int64_t)tally_sum(&job->dropped)->events[event]);
    }
}

void losses_write_deleted(const uint64_t counts[SPOOL_EVENT_COUNT], struct rtl_rpd_writer *writer)
{
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        write_count(writer, 0, event, SPOOL_LOST_DELETED, (int64_t)counts[event]);
}

void losses_write_own(const struct spool_header *spool, struct rtl_rpd_writer *writer)
{
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        for (int cause = 0; cause < SPOOL_LOSS_COUNT; cause++)
            write_count(writer, spool->process_id, event, cause,
                        (int64_t)spool->lost[event][cause]);
}
