/* Asks each collector on a board what its ranks are doing, and tells those that are dead. */
#include "collector/sinks/hosts/roll_call.h"

#include "spool/system.h"

#define LONG_SILENCE_US (6 * ROLL_CALL_HEARTBEAT_NS / 1000)

bool roll_call_begin(struct roll_call *call, const char *folder, enum roll_call_purpose purpose,
                     struct rtl_error *err)
{
    cJSON *request = rtl_document_create();
    rtl_document_add_integer(request, "purpose", purpose);
    *call = (struct roll_call){folder, .began_ns = spool_now()};
    return board_ask(folder, BOARD_ROLL_CALL, request, &call->request, err);
}

static bool has_answered(const struct roll_call *call, const cJSON *member)
{
    return !board_flag(member, "ended") && board_number(member, "answered", 0) >= call->request.id;
}

/* A job that is started again finds the files of its last run. */
static void drop_earlier_runs(const struct roll_call *call, cJSON *members)
{
    int64_t began_us = INT64_MAX;
    cJSON *member;
    cJSON_ArrayForEach(member, members)
    {
        const int64_t joined_us = board_number(member, "joined_us", 0);
        began_us = has_answered(call, member) ? RTL_MIN(began_us, joined_us) : began_us;
    }
    for (cJSON *next = began_us < INT64_MAX ? members->child : NULL; (member = next);) {
        next = member->next;
        if (board_number(member, "written_us", 0) < began_us)
            cJSON_Delete(cJSON_DetachItemViaPointer(members, member));
    }
}

cJSON *roll_call_collect(const struct roll_call *call)
{
    const int64_t waited_ns = spool_now() - call->began_ns;
    cJSON *members = cJSON_CreateArray(), *member;
    bool awaits = false;
    board_read_members(call->folder, members);
    cJSON_ArrayForEach(member, members)
    {
        const int64_t silent_us =
            call->request.written_us + waited_ns / 1000 - board_number(member, "written_us", 0);
        if (board_flag(member, "ended") || has_answered(call, member))
            continue;
        awaits |= silent_us < LONG_SILENCE_US;
        rtl_document_add_integer(member, "silent_us", RTL_MAX(silent_us, 0));
    }
    if (awaits && waited_ns < ROLL_CALL_PATIENCE_NS) {
        cJSON_Delete(members);
        return NULL;
    }
    drop_earlier_runs(call, members);
    return members;
}
