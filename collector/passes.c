/* Finished databases of one program, each with some of its hardware counters, become one. */
#include "collector/passes.h"

#include "analysis/counters/catalog.h"
#include "collector/sinks/database/derived.h"

#include <fcntl.h>
#include <unistd.h>

/* Process ids differ from run to run, and ranks do not. */
#define LAUNCHES(file)                                                                             \
    "SELECT id, launch_key || ' ' || row_number() OVER (PARTITION BY launch_key ORDER BY launch, " \
    "id) AS launch_key FROM (SELECT id, launch, printf('%d %d %d %d %d %d %s', (SELECT "           \
    "max(rank) FROM " file ".rtl_process p WHERE p.pid = k.pid), gpuId, gridX, gridY, gridZ, "     \
    "workgroupX, name) AS launch_key FROM " file ".rtl_kernel k)"

static const char joining[] = "CREATE TEMP TABLE pair AS WITH ours AS MATERIALIZED (" LAUNCHES(
    "main") "), "
            "theirs AS MATERIALIZED (" LAUNCHES(
                "pass") ") "
                        "SELECT theirs.id AS theirs, ours.id AS ours FROM theirs JOIN ours USING "
                        "(launch_key);"
                        "CREATE TEMP TABLE name AS SELECT id AS theirs, string, (SELECT min(id) "
                        "FROM main.rocpd_string "
                        "s WHERE s.string = p.string) AS ours FROM pass.rocpd_string p "
                        "WHERE id IN (SELECT name_id FROM pass.rocpd_counter);"
                        "INSERT INTO main.rocpd_string (string) SELECT DISTINCT string FROM name "
                        "WHERE ours IS NULL;"
                        "UPDATE name SET ours = (SELECT max(id) FROM main.rocpd_string s WHERE "
                        "s.string = name.string) "
                        "WHERE ours IS NULL;"
                        /* Where both passes have a counter, the first's stays. */
                        "CREATE TEMP TABLE known (op_id, name_id, PRIMARY KEY (op_id, name_id)) "
                        "WITHOUT ROWID;"
                        "INSERT OR IGNORE INTO known SELECT op_id, name_id FROM main.rocpd_counter "
                        "WHERE name_id IN (SELECT ours FROM name);"
                        "INSERT INTO main.rocpd_counter (value, op_id, name_id) SELECT value, "
                        "pair.ours, name.ours "
                        "FROM pass.rocpd_counter JOIN pair ON pair.theirs = op_id JOIN name ON "
                        "name.theirs = name_id "
                        "WHERE NOT EXISTS (SELECT 1 FROM known WHERE known.op_id = pair.ours AND "
                        "known.name_id = "
                        "name.ours);"
                        "INSERT OR IGNORE INTO main.rtl_note SELECT 0, text FROM pass.rtl_note "
                        "WHERE text NOT IN (SELECT text FROM main.rtl_note)";

/* The pass's times are about to go, and only they show what else is in its counts. */
static const char marking[] =
    "INSERT INTO pass.rocpd_counter (value, op_id, name_id) SELECT ?, id, (SELECT max(id) FROM "
    "pass.rocpd_string) FROM (SELECT id, start < max(end) OVER (in_turn ROWS BETWEEN UNBOUNDED "
    "PRECEDING AND 1 PRECEDING) OR end > lead(start) OVER in_turn AS overlaps FROM pass.rtl_kernel "
    "WINDOW in_turn AS (PARTITION BY gpuId ORDER BY start)) "
    "WHERE overlaps AND id IN (SELECT op_id FROM pass.rocpd_counter)";

/* Each kernel that a pass did not count is worth a word, but not once for every pass. */
static const char noting[] =
    "INSERT OR IGNORE INTO main.rtl_note SELECT 0, printf('pass %d ran or counted other kernels "
    "than the first, which counted %d: of its %d, %d were joined', ?, first, all_, joined) FROM "
    "(SELECT (SELECT count(DISTINCT op_id) FROM main.rocpd_counter) AS first, count(*) AS all_, "
    "ifnull(sum(op_id IN (SELECT theirs FROM pair)), 0) AS joined "
    "FROM (SELECT DISTINCT op_id FROM pass.rocpd_counter)) WHERE joined < max(first, all_)";

static bool commit(struct rtl_rpd_writer *writer, const char *database, struct rtl_error *err)
{
    const bool ok = rtl_rpd_commit(writer, err) || rtl_error_prefix(err, "%s", database);
    rtl_rpd_close(writer);
    const int fd = open(database, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    return ok;
}

bool passes_join(const char *database, const char *pass, size_t number, struct rtl_error *err)
{
    struct rtl_rpd_writer *writer;
    if (!rtl_rpd_open(database, &writer, err))
        return rtl_error_prefix(err, "%s", database);
    rtl_rpd_run(writer, "ATTACH ? AS pass", "t", pass);
    rtl_rpd_run(writer, "INSERT INTO pass.rocpd_string (string) VALUES (?)", "t",
                RTL_OVERLAP_COUNTER);
    rtl_rpd_run(writer, marking, "l", (int64_t)number);
    rtl_rpd_run_script(writer, joining);
    rtl_rpd_run(writer, noting, "l", (int64_t)number);
    return commit(writer, database, err);
}

bool passes_finish(const char *database, const char *derived, const char *const *kept, size_t count,
                   struct rtl_error *err)
{
    struct rtl_rpd_writer *writer;
    if (!rtl_rpd_open(database, &writer, err))
        return rtl_error_prefix(err, "%s", database);
    derived_add(writer, rtl_span_of(derived));
    if (kept) {
        rtl_rpd_run_script(writer, "CREATE TEMP TABLE kept (name)");
        for (size_t i = 0; i < count; i++)
            rtl_rpd_run(writer, "INSERT INTO kept VALUES (?)", "t", kept[i]);
        rtl_rpd_run_script(writer, "DELETE FROM rocpd_counter WHERE name_id NOT IN "
                                   "(SELECT id FROM rocpd_string WHERE string IN kept)");
    }
    return commit(writer, database, err);
}
