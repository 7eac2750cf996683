/*
 * Under --metrics-only, drops the names of processes whose events have all left the flight
 * recorder, so that a job whose workers and threads come and go does not grow.
 */
#include "collector/collector.h"
#include "collector/sinks/sink.h"
#include "spool/system.h"

#define INTERVAL_NS (2 * SPOOL_SECOND)

enum { SLACK_BYTES = 256 << 10 };

struct forgetting {
    bool is_on;
    int64_t done_ns;
    long names_bytes; /* after that file was last rewritten */
};

struct search {
    struct rtl_map needed;
    RTL_ARRAY(int64_t) needless;
};

static void note_if_needless(void *context, int64_t id, const char *unused)
{
    struct search *search = context;
    (void)unused;
    if (!rtl_map_get(&search->needed, (uint64_t)id) && !RTL_PUSH(&search->needless, id))
        return;
}

static void forget_processes(struct drain *drain)
{
    struct search search = {0};
    bool ok = true;
    for (const struct spool *spool = drain->spools.first; spool; spool = spool->next)
        ok &= rtl_map_put(&search.needed, spool->header->process_id, 1);
    for (size_t i = 0; i < drain->recorder.slots.count; i++)
        if (drain->recorder.slots.items[i].first_id)
            ok &= rtl_map_put(&search.needed, drain->recorder.slots.items[i].process_id, 1);
    if (ok)
        rtl_rpd_each(drain->store.writer, "SELECT id, '' FROM rtl_process", 0, note_if_needless,
                     &search);
    for (size_t i = 0; i < search.needless.count; i++)
        store_forget_process(&drain->store, search.needless.items[i]);
    free(search.needless.items);
    rtl_map_free(&search.needed);
}

static void keep_key(void *keys, int64_t key, const char *unused)
{
    (void)unused;
    rtl_map_put(keys, (uint64_t)key, 1);
}

static void keep_thread(void *keys, int64_t tid, const char *unused)
{
    keep_key(keys, (int64_t)NAME_OF_THREAD(tid), unused);
}

static bool is_needed(const void *keys, uint64_t key)
{
    const uint64_t site = key & ~NAME_OF_SITE(0);
    if (key & NAME_OF_SITE(0))
        return rtl_map_get(keys, site / (SPOOL_MOST_SITES + 1));
    return key & NAME_OF_GPU(0) || key & NAME_OF_FRAME(0) || key & NAME_OF_TOTAL(0) ||
           rtl_map_get(keys, key);
}

/* Symbols and processes have their ids from one counter. */
static void rewrite_names(struct forgetting *forgetting, struct collector *collector)
{
    struct store *store = &collector->drain.store;
    struct rtl_map keys = {0};
    if (!store->live_names || fseek(store->live_names, 0, SEEK_END) != 0 ||
        ftell(store->live_names) < 2 * forgetting->names_bytes + SLACK_BYTES)
        return;
    rtl_rpd_each(store->writer,
                 "SELECT id, '' FROM rtl_symbol UNION SELECT id, '' FROM rtl_process", 0, keep_key,
                 &keys);
    rtl_rpd_each(store->writer, "SELECT tid, '' FROM rtl_thread", 0, keep_thread, &keys);
    FILE *file = names_rewrite(collector->folder.path, is_needed, &keys);
    if (file) {
        fclose(store->live_names);
        store->live_names = file;
        meter_open_files(collector->meter, collector->folder.path);
    }
    forgetting->names_bytes = ftell(store->live_names);
    rtl_map_free(&keys);
}

static void work(void *state, struct collector *collector)
{
    struct forgetting *forgetting = state;
    struct drain *drain = &collector->drain;
    if (!forgetting->is_on || spool_now() - forgetting->done_ns < INTERVAL_NS)
        return;
    forgetting->done_ns = spool_now();
    forget_processes(drain);
    store_forget_oldest_texts(&drain->store);
    if (store_commit(&drain->store, &drain->trouble))
        rewrite_names(forgetting, collector);
}

static void start(void *state, const struct job_options *options)
{
    ((struct forgetting *)state)->is_on = options->metrics_only;
}

const struct sink sink_forgetting = {sizeof(struct forgetting), start, .work = work};
