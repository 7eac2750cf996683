/* A finished database of all that a running job has recorded, which leaves the job as it is. */
#include "collector/sinks/recorder/snapshot.h"

#include "collector/files.h"
#include "io/draft.h"
#include "spool/system.h"

static void each_open_block(struct drain *drain, bool definitions,
                            void (*visit)(struct store *, const struct spool_block *),
                            struct store *store)
{
    for (struct spool *spool = drain->spools.first; spool; spool = spool->next)
        for (uint32_t i = 0; i < spool->block_count; i++) {
            const struct spool_block *block = spool_block_at(spool->header, i);
            if (spool_state(spool, i) >= SPOOL_OPEN &&
                (block->kind == SPOOL_BLOCK_DEFINITIONS) == definitions)
                visit(store, block);
        }
}

static void note_latest(struct store *store, const struct spool_block *block)
{
    store->latest_ns = RTL_MAX(store->latest_ns, decoder_count(block).latest_ns);
}

static void store_all_definitions(struct store *store, const struct spool_block *block)
{
    store_definitions(store, block, 0);
}

static void store_what_waits(struct collector *collector, struct store *store)
{
    struct drain *drain = &collector->drain;
    const uint64_t end = RTL_MAX(drain->backlog.end, drain->recorder.slots.count);
    spools_refresh(&drain->spools, false);
    for (const struct spool *spool = drain->spools.first; spool; spool = spool->next) {
        store_process(store, spool->header);
        losses_write_own(spool->header, store->writer);
    }
    each_open_block(drain, true, store_all_definitions, store);
    each_open_block(drain, false, note_latest, store);
    store_keep_from(store, recorder_horizon(&drain->recorder, store->latest_ns),
                    collector->folder.job);
    for (uint64_t place = drain->backlog.first; place < end; place++) {
        if (drain_read_backlog(drain, place))
            store_block(store, drain->buffer);
        claim_heartbeat(&collector->claim);
    }
    each_open_block(drain, false, store_block, store);
}

bool snapshot_write(struct collector *collector, const char *path, const char *kind,
                    const char *text, struct rtl_error *err)
{
    const struct store *own = &collector->drain.store;
    struct store store = {.naming = own->naming,
                          .renames = own->renames,
                          .job_folder = own->job_folder,
                          .totals.is_off = own->totals.is_off,
                          .until_ns = spool_now()};
    struct rtl_draft draft = {0};
    bool ok = store_commit(&collector->drain.store, err) &&
              rtl_draft_begin(&draft, path, collector->claim.partial, err) &&
              (!draft.in_place || rtl_fail(err, "%s: a database needs an ordinary file", path));
    /* All is committed, and nobody else writes the file, so its bytes are a database. */
    if (ok && !((files_copy(collector->drain.database_fd, draft.fd) ||
                 rtl_fail_errno(err, "cannot write")) &&
                rtl_rpd_open_draft(draft.temporary, RTL_RPD_COMPACT, &store.writer, err) &&
                (!own->leaves.is_on || store_graft(&store, draft.fd, own->leaves.fd, NULL, err))))
        ok = rtl_error_prefix(err, "%s", path);
    if (ok) {
        store_what_waits(collector, &store);
        if (text)
            store_incident(&store, kind, store.until_ns, text);
        store_finish(&store);
        ok = store_commit(&store, err) || rtl_error_prefix(err, "%s", path);
    }
    store_close(&store);
    ok = ok && rtl_draft_commit(&draft, err);
    rtl_draft_discard(&draft);
    return ok;
}
