/* Each export is told from other tools' files by something that every release has written. */
#include "files/kinds.h"

#include "base/database.h"
#include "base/text.h"
#include "export/openings.h"
#include "read/formats.h"

#include <unistd.h>

static enum rtl_occupant by_reader(const struct rtl_found_file *found,
                                   const struct rtl_reader *reader, bool is_ours)
{
    return found->file.reader != reader ? RTL_OTHER : is_ours ? RTL_OURS : RTL_ALIKE;
}

static bool has_row(const struct rtl_found_file *found, const char *sql)
{
    const struct rtl_database *database = found->file.database;
    sqlite3_stmt *query =
        database ? rtl_database_prepare(database, sqlite3_mprintf("%s", sql)) : NULL;
    const bool has = query && sqlite3_step(query) == SQLITE_ROW;
    sqlite3_finalize(query);
    return has;
}

static enum rtl_occupant judge_rpd(const struct rtl_found_file *found, const struct rtl_kind *kind)
{
    (void)kind;
    return by_reader(
        found, &rtl_rpd_reader,
        has_row(found, "SELECT 1 FROM rocpd_metadata WHERE tag = 'rtl::format_version'"));
}

/* AMD's schema quotes the names of its columns. */
static enum rtl_occupant judge_rocpd(const struct rtl_found_file *found,
                                     const struct rtl_kind *kind)
{
    (void)kind;
    return by_reader(found, &rtl_rocpd_reader,
                     has_row(found, "SELECT 1 FROM sqlite_master WHERE sql GLOB 'CREATE TABLE "
                                    "rocpd_metadata* (id INTEGER PRIMARY KEY, tag TEXT, *'"));
}

static enum rtl_occupant judge_chrome(const struct rtl_found_file *found,
                                      const struct rtl_kind *kind)
{
    (void)kind;
    return by_reader(found, &rtl_chrome_reader,
                     rtl_span_starts(found->head, RTL_CHROME_OPENING) ||
                         rtl_span_starts(found->head, RTL_FUSION_OPENING));
}

static enum rtl_occupant judge_rocprofv3(const struct rtl_found_file *found,
                                         const struct rtl_kind *kind)
{
    (void)kind;
    return by_reader(found, &rtl_rocprofv3_json_reader,
                     rtl_span_starts(found->head, RTL_ROCPROFV3_OPENING "\n"));
}

/* A first packet that starts sequence 1, and sets the boot clock and its own first one to 0. */
static enum rtl_occupant judge_pftrace(const struct rtl_found_file *found,
                                       const struct rtl_kind *kind)
{
    static const char opening[] = "\x0a\x8f\x02\x50\x01\x68\x01\x32\x88\x02\x0a\x06\x08\x06\x10\x00"
                                  "\x18\x00\x0a\x06\x08\x40\x10\x00\x18\x01";
    (void)kind;
    return by_reader(found, &rtl_perfetto_reader,
                     found->head.size >= sizeof opening &&
                         memcmp(found->head.data, opening, sizeof opening - 1) == 0);
}

static enum rtl_occupant judge_anchor(const struct rtl_found_file *found,
                                      const struct rtl_kind *kind)
{
    (void)kind;
    return !rtl_span_starts(found->head, "\003BOTF2") ? RTL_OTHER
           : rtl_span_has(found->head, "rtl ")        ? RTL_OURS
                                                      : RTL_ALIKE;
}

/* An archive's other parts go with its anchor. */
static enum rtl_occupant judge_otf2(const char *path, char culprit[PATH_MAX])
{
    static const char *const others[] = {".def", ""};
    const int stem = (int)(strlen(path) - (rtl_has_suffix(path, ".otf2") ? strlen(".otf2") : 0));
    char anchor[PATH_MAX];
    snprintf(anchor, sizeof anchor, "%.*s.otf2", stem, path);
    if (access(anchor, F_OK) == 0)
        return rtl_occupant_of(anchor, &(struct rtl_kind){.judge = judge_anchor}, culprit);
    for (size_t i = 0; stem && path[stem - 1] != '/' && i < RTL_COUNT(others); i++) {
        snprintf(culprit, PATH_MAX, "%.*s%s", stem, path, others[i]);
        if (access(culprit, F_OK) == 0)
            return RTL_OTHER;
    }
    return RTL_VACANT;
}

/* Only the agents' file tells: rocprofv3 knows how many cores a CPU has. */
static enum rtl_occupant judge_csv(const struct rtl_found_file *found, const struct rtl_kind *kind)
{
    static const char *const openings[] = {"\"Kind\",\"", "\"Domain\",\"", "\"Name\",\"Calls\"",
                                           "\"Correlation_Id\",\""};
    (void)kind;
    if (rtl_span_starts(found->head, "\"Node_Id\",\""))
        return rtl_span_has(found->head, "\n0,0,\"CPU\",0,") ? RTL_OURS : RTL_ALIKE;
    for (size_t i = 0; i < RTL_COUNT(openings); i++)
        if (rtl_span_starts(found->head, openings[i]))
            return RTL_OURS;
    return RTL_OTHER;
}

/* With no agents' file, a set is rtl's only as --stats leaves it: rocprofv3 always writes one. */
static enum rtl_occupant judge_csv_set(const char *path, char culprit[PATH_MAX])
{
    struct rtl_paths files = {0};
    enum rtl_occupant worst = rtl_csv_export_files(path, &files) ? RTL_VACANT : RTL_OTHER;
    bool has_agents = false, has_events = false, has_domains = false;
    for (size_t i = 0; i < files.count; i++) {
        char file[PATH_MAX];
        const enum rtl_occupant occupant =
            rtl_occupant_of(files.items[i], &(struct rtl_kind){.judge = judge_csv}, file);
        if (occupant > worst) {
            worst = occupant;
            memcpy(culprit, file, PATH_MAX);
        }
        if (occupant != RTL_VACANT) {
            has_agents |= strstr(basename(file), "agent_info.csv") != NULL;
            has_domains |= strstr(basename(file), "domain_stats.csv") != NULL;
            has_events |= !strstr(basename(file), "_stats.csv");
        }
        free(files.items[i]);
    }
    free(files.items);
    return worst == RTL_OURS && !has_agents && (has_events || !has_domains) ? RTL_ALIKE : worst;
}

const struct rtl_kind rtl_kind_database = {"a trace database", .judge = judge_rpd};

const struct rtl_kind *rtl_kind_of_export(const struct rtl_exporter *exporter)
{
    static const struct {
        const char *exporter;
        struct rtl_kind kind;
    } kinds[] = {
        {"perfetto", {"a timeline in Chrome JSON", .judge = judge_chrome}},
        {"pftrace", {"a Perfetto trace", .judge = judge_pftrace}},
        {"rocprofv3", {"rocprofv3's JSON", "_results.json", .judge = judge_rocprofv3}},
        {"csv", {"one of rocprofv3's CSV files", "_kernel_trace.csv", .judge_set = judge_csv_set}},
        {"rocpd", {"a rocpd database", "_results.db", .judge = judge_rocpd}},
        {"otf2", {"part of an OTF2 archive", "_results.otf2", .judge_set = judge_otf2}},
    };
    for (size_t i = 0; i < RTL_COUNT(kinds); i++)
        if (strcmp(kinds[i].exporter, exporter->name) == 0)
            return &kinds[i].kind;
    return &rtl_kind_database;
}
