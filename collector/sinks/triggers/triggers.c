/* For --dump-on: writes the flight recorder when the meter has an alert, and keeps the disk in
 * bounds. */
#include "collector/sinks/recorder/snapshot.h"
#include "collector/sinks/sink.h"
#include "collector/sinks/triggers/cause.h"
#include "io/draft.h"
#include "spool/system.h"
#include "text/escape.h"

#include <errno.h>
#include <sqlite3.h>

#define AFTERMATH_NS (100 * SPOOL_MS)
#define LEAST_WAIT_NS SPOOL_SECOND /* for the alert's step to end */

struct kept_dump {
    char *path;
    int64_t bytes;
};

/* What a helper makes of a snapshot. */
struct order {
    struct meter_alert alert;
    char headline[CAUSE_TEXT_BYTES], path[DUMP_NAME_BYTES], snapshot[DUMP_NAME_BYTES + 16];
    const char *lack; /* why its step cannot be compared, or NULL */
    collector_logger *say;
};

struct triggers {
    int64_t pause_ns, most_bytes;
    int64_t raised_ns, quiet_until_ns;
    struct order order;
    struct helper helper;
    RTL_ARRAY(struct kept_dump) kept; /* the oldest first */
};

static const char *report_of(const char *dump, char path[DUMP_NAME_BYTES + 8])
{
    snprintf(path, DUMP_NAME_BYTES + 8, "%.*s.txt",
             rtl_has_suffix(dump, ".db") ? path_stem_length(dump) : (int)strlen(dump), dump);
    return path;
}

static void store_cause(const char *snapshot, const char *cause)
{
    sqlite3 *db = NULL;
    char *sql = sqlite3_mprintf("PRAGMA journal_mode = OFF; UPDATE rtl_incident SET text = text || "
                                "char(10) || %Q WHERE kind = 'trigger'",
                                cause);
    if (sql && sqlite3_open_v2(snapshot, &db, SQLITE_OPEN_READWRITE, "unix-none") == SQLITE_OK)
        sqlite3_exec(db, sql, NULL, NULL, NULL);
    sqlite3_close(db);
    sqlite3_free(sql);
}

static bool write_report(const struct order *order, const char *cause, const char *comparison,
                         struct rtl_error *err)
{
    char path[DUMP_NAME_BYTES + 8];
    struct rtl_draft draft = {0};
    FILE *file = rtl_draft_begin(&draft, report_of(order->path, path), NULL, err)
                     ? fopen(draft.temporary, "we")
                     : NULL;
    if (file) {
        rtl_print_line(file, order->headline);
        if (*cause)
            rtl_print_line(file, cause);
        fprintf(file, "\n%s", comparison);
    }
    const bool ok = draft.path &&
                    ((file && fclose(file) == 0) || rtl_fail_errno(err, "%s", path)) &&
                    rtl_draft_commit(&draft, err);
    rtl_draft_discard(&draft);
    return ok;
}

static bool explain(const void *context, struct rtl_error *err)
{
    const struct order *order = context;
    char cause[CAUSE_TEXT_BYTES] = "", *comparison = NULL;
    size_t size;
    FILE *file = open_memstream(&comparison, &size);
    if (!file)
        return rtl_fail_memory(err);
    if (order->lack)
        fprintf(file, "No step is compared: %s.\n", order->lack);
    bool ok = order->lack || cause_compare_steps(order->snapshot, &order->alert, file, cause, err);
    ok = (fclose(file) == 0 || rtl_fail_memory(err)) && ok &&
         write_report(order, cause, comparison, err);
    if (*cause) {
        store_cause(order->snapshot, cause);
        order->say("%s", cause);
    }
    free(comparison);
    return ok;
}

/* The newest stays, whatever its size. */
static void make_room(struct triggers *triggers, int64_t bytes, size_t least)
{
    struct kept_dump *kept = triggers->kept.items;
    char report[DUMP_NAME_BYTES + 8];
    for (size_t i = 0; i < triggers->kept.count; i++)
        bytes += kept[i].bytes;
    while (bytes > triggers->most_bytes && triggers->kept.count > least) {
        bytes -= kept->bytes;
        unlink(kept->path);
        unlink(report_of(kept->path, report));
        free(kept->path);
        memmove(kept, kept + 1, --triggers->kept.count * sizeof *kept);
    }
}

static void put_in_place(struct triggers *triggers, struct collector *collector)
{
    const struct order *order = &triggers->order;
    struct stat file;
    if (stat(order->snapshot, &file) != 0 || !rtl_put_in_place(order->snapshot, order->path)) {
        collector->say("%s: %s", order->path, strerror(errno));
        unlink(order->snapshot);
        return;
    }
    char *path = strdup(order->path);
    if (!path || !RTL_PUSH(&triggers->kept, (struct kept_dump){path, file.st_size}))
        free(path);
    make_room(triggers, 0, 1);
    collector->say("wrote %s", order->path);
    dumps_announce(&collector->dumps, order->path, collector->say);
}

static void check_helper(struct triggers *triggers, struct collector *collector, bool waits)
{
    struct rtl_error err;
    const enum helper_state state =
        triggers->helper.pid ? helper_check(&triggers->helper, waits, &err) : HELPER_RUNS;
    if (state == HELPER_FAILED)
        collector->say("the dump's step is not compared: %s", err.message);
    if (state != HELPER_RUNS)
        put_in_place(triggers, collector);
}

static int64_t start_of(const struct meter_alert *alert)
{
    const int64_t start_ns = alert->has_step
                                 ? RTL_MIN(alert->step.begin_ns, alert->step.period.start)
                                 : alert->time.start - alert->usual_ns;
    return alert->has_usual ? RTL_MIN(start_ns, alert->usual.begin_ns)
                            : start_ns - 4 * alert->usual_ns;
}

static void dump(struct triggers *triggers, struct collector *collector)
{
    struct order *order = &triggers->order;
    const struct meter_alert *alert = &collector->meter->alert;
    const struct recorder *recorder = &collector->drain.recorder;
    struct rtl_error err;
    order->alert = *alert;
    order->say = collector->say;
    order->lack = !alert->has_step ? (alert->usual_ns ? "this one had not ended" : "none was found")
                  : !alert->has_usual ? "too few like it came before"
                  : recorder_horizon(recorder, 0) >= start_of(alert)
                      ? "the flight recorder holds too little; raise --keep-last"
                      : NULL;
    cause_describe_alert(alert, order->headline);
    collector->say("%s", order->headline);
    dumps_name(collector->output, trigger_names[alert->kind], &collector->meter->metrics,
               order->path);
    snprintf(order->snapshot, sizeof order->snapshot, "%s.%d", order->path, (int)getpid());
    make_room(triggers, recorder->cost, 0);
    if (!snapshot_write(collector, order->snapshot, "trigger", order->headline, &err)) {
        collector->say("%s", err.message);
    } else if (!helper_start(&triggers->helper, explain, order, &err)) {
        collector->say("the dump's step is not compared: %s", err.message);
        put_in_place(triggers, collector);
    }
}

static void follow_alert(struct triggers *triggers, struct collector *collector, bool is_ending)
{
    struct meter *meter = collector->meter;
    const struct meter_alert *alert = &meter->alert;
    int64_t *hold_ns = &collector->drain.recorder.holds_ns[RECORDER_FOR_TRIGGER];
    const int64_t now_ns = spool_now();
    meter->has_alert &= triggers->raised_ns || now_ns >= triggers->quiet_until_ns;
    if (!meter->has_alert)
        return;
    triggers->raised_ns = triggers->raised_ns ? triggers->raised_ns : now_ns;
    *hold_ns = start_of(alert) - 1;
    const int64_t wait_ns =
        alert->has_step ? AFTERMATH_NS : RTL_MAX(LEAST_WAIT_NS, 3 * alert->usual_ns);
    if (triggers->helper.pid || (!is_ending && now_ns - triggers->raised_ns < wait_ns))
        return;
    dump(triggers, collector);
    triggers->quiet_until_ns = now_ns + RTL_MIN(triggers->pause_ns, INT64_MAX - now_ns);
    triggers->raised_ns = *hold_ns = 0;
    meter->has_alert = false;
}

static void work(void *triggers, struct collector *collector)
{
    check_helper(triggers, collector, false);
    if (collector->meter)
        follow_alert(triggers, collector, false);
}

static void conclude(void *triggers, struct collector *collector)
{
    check_helper(triggers, collector, true);
    if (collector->meter)
        follow_alert(triggers, collector, true);
    check_helper(triggers, collector, true);
}

static void start(void *state, const struct job_options *options)
{
    struct triggers *triggers = state;
    triggers->pause_ns = options->dump_pause_ns;
    triggers->most_bytes = options->dump_bytes;
}

static void release(void *state)
{
    struct triggers *triggers = state;
    helper_leave(&triggers->helper);
    for (size_t i = 0; i < triggers->kept.count; i++)
        free(triggers->kept.items[i].path);
    free(triggers->kept.items);
}

const struct sink sink_triggers = {sizeof(struct triggers), start, .work = work,
                                   .conclude = conclude, .release = release};
