/* The parts of the exporter of a whole trace as a database. */
#include "export/rpd/export.h"

#include "export/database_file.h"
#include "export/export.h"

static bool fill_database(struct rpd_export *rpd, const char *temporary, const char *path,
                          struct rtl_error *err)
{
    if (!rtl_rpd_open_draft(temporary, RTL_RPD_PLAIN, &rpd->writer, err))
        return rtl_error_prefix(err, "%s: cannot write", path);
    if (!rpd_export_events(rpd, err))
        return false;
    rpd_export_tables(rpd);
    if (rpd->trace->out_of_memory)
        return rtl_fail_memory(err);
    return rtl_rpd_commit(rpd->writer, err) || rtl_error_prefix(err, "%s: cannot write", path);
}

static void release(struct rpd_export *rpd)
{
    rtl_rpd_close(rpd->writer);
    struct rtl_map *maps[] = {&rpd->texts,     &rpd->literals,     &rpd->calls, &rpd->free_rows,
                              &rpd->queue_ids, &rpd->last_samples, &rpd->op_ids};
    for (size_t i = 0; i < RTL_COUNT(maps); i++)
        rtl_map_free(maps[i]);
    for (size_t i = 0; i < rpd->queues_by_gpu.count; i++)
        rtl_claims_free(&rpd->queues_by_gpu.items[i]);
    free(rpd->queues_by_gpu.items);
    rtl_wait_index_free(&rpd->waits);
    free(rpd->wait_ops);
    free(rpd->ranges.items);
    free(rpd->arguments.items);
    rtl_strtab_free(&rpd->symbols);
    rtl_arena_free(&rpd->arena);
}

static bool write_rpd(struct rtl_trace *trace, const struct rtl_export_options *options,
                      struct rtl_error *err)
{
    struct rpd_export rpd = {.trace = trace};
    struct rtl_database_file file;
    bool ok = rtl_database_file_begin(&file, options->path, trace->path, err) &&
              fill_database(&rpd, file.draft.temporary, options->path, err);
    release(&rpd);
    ok = ok && rtl_database_file_commit(&file, err);
    rtl_database_file_discard(&file);
    return ok;
}

static enum rtl_existing classify_rpd(const struct rtl_found_file *found,
                                      const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_classify_trace(
        found, "rpd",
        rtl_found_has_row(found, "SELECT 1 FROM rocpd_metadata WHERE tag = 'rtl::format_version'"));
}

const struct rtl_exporter rtl_exporter_rpd = {
    .name = "rpd",
    .description = "the database that rtl trace writes, for RPD's tools and rocm-trace-lite",
    .extensions = {".rpd", ".db"},
    .has_no_arrows = true,
    .is_binary = true,
    .kind = {"a trace database", .classify = classify_rpd},
    .write = write_rpd,
};
