/* Answers what is asked on the job's own board and on the shared one, and shows that we live. */
#include "collector/collector.h"
#include "collector/sinks/hosts/capture.h"
#include "collector/sinks/hosts/member.h"
#include "collector/sinks/hosts/roll_call.h"
#include "collector/sinks/sink.h"
#include "spool/system.h"

#define POLL_NS SPOOL_SECOND

struct place {
    const char *folder;
    int64_t answered, captured; /* the latest requests that were seen there */
    int64_t joined_us;          /* by its file system's clock */
    int64_t answered_ns;
    bool is_due, has_failed;
    cJSON *answer; /* stays in our file for a while, for askers who are slow to read it */
};

struct hosts {
    struct place own, shared;
    uint32_t requests_seen;
    int64_t polled_ns, written_ns;
    uint64_t processes_seen;
    struct capture capture;
    struct place *capture_place; /* until it has been told the outcome */
};

static void write_member(struct hosts *hosts, struct collector *collector, struct place *place,
                         bool has_ended)
{
    const struct job_metrics *job = &collector->meter->metrics.job;
    const struct capture *capture = &hosts->capture;
    const struct view *view = collector_view(collector);
    char name[CAPTURE_NAME_BYTES], origin[DUMP_ORIGIN_BYTES];
    struct rtl_error err;
    if (!view)
        return;
    cJSON *member = place->answer && !has_ended
                        ? cJSON_Duplicate(place->answer, true)
                        : member_describe(view, collector->meter, MEMBER_RANKS);
    rtl_document_add_bool(member, "ended", has_ended);
    rtl_document_add_integer(member, "joined_us", place->joined_us);
    rtl_document_add_integer(member, "answered", place->answered);
    rtl_document_add_text(member, "run", job->run);
    rtl_document_add_text(member, "capture_file",
                          capture_file_name(&collector->meter->metrics, name));
    if (capture->id) {
        cJSON *outcome = rtl_document_add_object(member, "capture");
        rtl_document_add_integer(outcome, "id", capture->id);
        rtl_document_add_bool(outcome, "is_over", capture->state == CAPTURE_IS_OVER);
        rtl_document_add_text(outcome, "failure", capture->failure.message);
    }
    snprintf(name, sizeof name, BOARD_MEMBER_PREFIX "%s-%s.json", dumps_host(&job->labels, origin),
             job->run);
    const bool is_written = board_write(place->folder, name, member, &err);
    if (!is_written && !place->has_failed)
        collector->say("%s", err.message);
    place->has_failed = !is_written;
    cJSON_Delete(member);
    place->is_due = is_written && !place->joined_us;
    if (place->is_due) {
        member = board_read(place->folder, name);
        place->joined_us = board_number(member, "written_us", 1);
        cJSON_Delete(member);
    }
}

static void answer(struct collector *collector, struct place *place, const cJSON *call)
{
    const int64_t purpose = board_number(call, "purpose", 0);
    meter_read(collector->meter, &collector->drain.spools, true);
    const struct view *view = collector_view(collector);
    cJSON_Delete(place->answer);
    place->answer =
        view ? member_describe(view, collector->meter,
                               purpose == ROLL_CALL_FOR_STEPS ? MEMBER_WORK : MEMBER_STACKS)
             : NULL;
    place->answered_ns = spool_now();
    place->is_due = true;
    if (purpose == ROLL_CALL_FOR_HANG)
        collector->hang_call = board_number(call, "id", 0);
}

/* What is there when we join was asked of an earlier run. */
static void poll_board(struct hosts *hosts, struct collector *collector, struct place *place,
                       bool is_joining)
{
    cJSON *call = board_read(place->folder, BOARD_ROLL_CALL),
          *request = board_read(place->folder, BOARD_CAPTURE);
    if (call && board_number(call, "id", 0) != place->answered) {
        place->answered = board_number(call, "id", 0);
        if (!is_joining)
            answer(collector, place, call);
    }
    if (request && board_number(request, "id", 0) != place->captured) {
        place->captured = board_number(request, "id", 0);
        if (!is_joining) {
            meter_read(collector->meter, &collector->drain.spools, true);
            capture_begin(&hosts->capture, collector, request, place->folder);
            if (hosts->capture_place)
                hosts->capture_place->is_due = true;
            hosts->capture_place = place;
            place->is_due = true;
        }
    }
    cJSON_Delete(call);
    cJSON_Delete(request);
}

static void follow_shared(struct hosts *hosts, struct collector *collector, int64_t now_ns)
{
    struct place *place = &hosts->shared;
    const uint64_t processes =
        collector->folder.job->members << 16 ^ collector->folder.job->recording;
    const bool is_joining = !hosts->polled_ns;
    if (now_ns - hosts->polled_ns < POLL_NS && processes == hosts->processes_seen)
        return;
    hosts->polled_ns = now_ns;
    poll_board(hosts, collector, place, is_joining);
    collector->seen_call = place->answered;
    if (now_ns - place->answered_ns > ROLL_CALL_PATIENCE_NS + 2 * POLL_NS) {
        cJSON_Delete(place->answer);
        place->answer = NULL;
    }
    place->is_due |= is_joining || processes != hosts->processes_seen ||
                     now_ns - hosts->written_ns > ROLL_CALL_HEARTBEAT_NS;
    hosts->processes_seen = processes;
}

static void follow_capture(struct hosts *hosts, struct collector *collector, bool is_ending)
{
    capture_work(&hosts->capture, collector, is_ending);
    if (hosts->capture_place && hosts->capture.state == CAPTURE_IS_OVER) {
        hosts->capture_place->is_due = true;
        hosts->capture_place = NULL;
    }
}

static void work(void *state, struct collector *collector)
{
    struct hosts *hosts = state;
    const int64_t now_ns = spool_now();
    const uint32_t requests = collector->folder.job->requests;
    if (!collector->meter)
        return;
    hosts->own.folder = collector->folder.path;
    if (requests != hosts->requests_seen)
        poll_board(hosts, collector, &hosts->own, false);
    hosts->requests_seen = requests;
    if (hosts->shared.folder)
        follow_shared(hosts, collector, now_ns);
    follow_capture(hosts, collector, false);
    if (hosts->own.is_due)
        write_member(hosts, collector, &hosts->own, false);
    if (hosts->shared.is_due) {
        write_member(hosts, collector, &hosts->shared, false);
        hosts->written_ns = spool_now();
    }
}

static void conclude(void *state, struct collector *collector)
{
    struct hosts *hosts = state;
    if (!collector->meter)
        return;
    follow_capture(hosts, collector, true);
    if (hosts->shared.folder)
        write_member(hosts, collector, &hosts->shared, true);
}

static void start(void *state, const struct job_options *options)
{
    ((struct hosts *)state)->shared.folder = options->shared_folder;
}

static void release(void *state)
{
    struct hosts *hosts = state;
    capture_free(&hosts->capture);
    cJSON_Delete(hosts->own.answer);
    cJSON_Delete(hosts->shared.answer);
}

const struct sink sink_hosts = {sizeof(struct hosts), start, .work = work, .conclude = conclude,
                                .release = release};
