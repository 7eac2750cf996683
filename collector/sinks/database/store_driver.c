/* The kernel driver's events, from its lines of text. A start and its end become one row. */
#include "collector/sinks/database/store.h"
#include "model/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_PAGE_BYTES = 4096, MOST_FIELDS = 8, TEXT_BYTES = 256 };

struct event {
    const char *name;
    bool opens, closes;
    char key[TEXT_BYTES], details[TEXT_BYTES];
};

/* Takes the fields after "ID NS -PID" as hexadecimal numbers. Those that an older driver lacks are
 * 0. */
static void read_fields(const char *text, uint64_t fields[MOST_FIELDS])
{
    for (int i = 0; i < MOST_FIELDS; i++) {
        char *rest;
        fields[i] = strtoull(text + strspn(text, " @()->:"), &rest, 16);
        text = rest;
    }
}

static const char *place_name(const struct store *store, uint64_t driver_id, char room[32])
{
    const uint64_t gpu = rtl_map_get(&store->driver_gpus, driver_id);
    if (!driver_id)
        return "host";
    snprintf(room, 32, gpu ? "gpu%" PRIu64 : "node%" PRIu64, gpu ? gpu - 1 : driver_id);
    return room;
}

#define TRIGGER(number, ...) pick(number, (const char *const[]){__VA_ARGS__, NULL})

static const char *pick(uint64_t number, const char *const *names)
{
    while (*names && number--)
        names++;
    return *names ? *names : "unknown";
}

static struct event describe(const struct store *store, uint64_t id, const char *text)
{
    struct event event = {0};
    uint64_t fields[MOST_FIELDS];
    char from[32], to[32];
    read_fields(text, fields);
    const uint64_t address = fields[0] * MEMORY_PAGE_BYTES, bytes = fields[1] * MEMORY_PAGE_BYTES;
    if (id == SPOOL_MIGRATE_START || id == SPOOL_MIGRATE_END) {
        event = (struct event){
            .name = "KFD_PAGE_MIGRATE", id == SPOOL_MIGRATE_START, id == SPOOL_MIGRATE_END};
        snprintf(
            event.details, TEXT_BYTES,
            " address=0x%" PRIx64 " bytes=%" PRIu64 " from=%s to=%s trigger=%s", address, bytes,
            place_name(store, fields[2], from), place_name(store, fields[3], to),
            TRIGGER(fields[event.opens ? 6 : 4], "prefetch", "gpu_fault", "cpu_fault", "eviction"));
    } else if (id == SPOOL_FAULT_START || id == SPOOL_FAULT_END) {
        event = (struct event){
            .name = "KFD_PAGE_FAULT", id == SPOOL_FAULT_START, id == SPOOL_FAULT_END};
        snprintf(event.details, TEXT_BYTES, " address=0x%" PRIx64 "%s", address,
                 !event.opens        ? ""
                 : strchr(text, 'W') ? " access=write"
                                     : " access=read");
    } else if (id == SPOOL_EVICTION) {
        event = (struct event){.name = "KFD_QUEUE_EVICTION", .opens = true};
        snprintf(event.details, TEXT_BYTES, " trigger=%s",
                 TRIGGER(fields[1], "svm", "userptr", "ttm", "suspend", "checkpoint", "restore"));
    } else if (id == SPOOL_RESTORE) {
        const bool put_off = strchr(text, 'R');
        event =
            (struct event){.name = put_off ? "KFD_QUEUE_RESTORE_RESCHEDULED" : "KFD_QUEUE_EVICTION",
                           .closes = !put_off};
    } else if (id == SPOOL_UNMAP) {
        event.name = "KFD_UNMAP_FROM_GPU";
        snprintf(event.details, TEXT_BYTES, " address=0x%" PRIx64 " bytes=%" PRIu64 " trigger=%s",
                 address, bytes, TRIGGER(fields[3], "mmu_notify", "mmu_migrate", "cpu_unmap"));
    } else if (id == SPOOL_DROPPED) {
        event.name = "KFD_DROPPED_EVENTS";
        snprintf(event.details, TEXT_BYTES, " count=%llu", strtoull(text, NULL, 10));
    }
    /* The first field is a page, or for a queue its GPU. */
    snprintf(event.key, TEXT_BYTES, "%s %" PRIu64, event.name ? event.name : "", fields[0]);
    return event;
}

/* False if its start is not on record. */
static bool close_event(struct store *store, const char *key, int64_t end_ns)
{
    const int64_t id =
        rtl_rpd_number(store->writer, "SELECT id FROM rtl_work_driver WHERE key = ?", "t", key);
    if (id) {
        store_end(store, &(struct spool_end){.span_id = (uint64_t)id, .end_ns = end_ns});
        rtl_rpd_run(store->writer, "DELETE FROM rtl_work_driver WHERE key = ?", "t", key);
    }
    return id;
}

void store_driver_event(struct store *store, const struct spool_block *block, int64_t id,
                        const struct spool_text *record)
{
    char line[TEXT_BYTES], key[2 * TEXT_BYTES], text[2 * TEXT_BYTES], *rest;
    snprintf(line, sizeof line, "%.*s",
             (int)(record->head.bytes - offsetof(struct spool_text, text)), record->text);
    const uint64_t kind = strtoull(line, &rest, 16);
    const int64_t time_ns = strtoll(rest, &rest, 10);
    rest += strspn(rest, " -");
    const struct event event = describe(store, kind, rest + strspn(rest, "0123456789"));
    snprintf(key, sizeof key, "%d %d %s", block->pid, record->tid, event.key);
    if (!event.name || (event.closes && close_event(store, key, time_ns)))
        return;
    const int size = snprintf(text, sizeof text, "gpu=%d%s", record->tid, event.details);
    const struct rtl_rpd_api row = {
        .id = id,
        .pid = block->pid,
        .tid = block->pid,
        .start = time_ns,
        .end = time_ns,
        .name = store_constant(store, event.name),
        .category = RTL_RPD_EMPTY_TEXT,
        .domain = store_constant(store, RTL_DRIVER_CATEGORY),
        .args = rtl_rpd_text(store->writer, text, (size_t)size),
        .correlation = id,
    };
    store_api_row(store, &row);
    if (event.opens)
        rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_work_driver VALUES (?, ?)", "tl", key,
                    id);
}
