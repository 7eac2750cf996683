/* Finds out whom a hung job waits for. */
#include "collector/sinks/hosts/inquiry.h"

#include "collector/sinks/hosts/verdict.h"
#include "spool/system.h"

#define LOOK_INTERVAL_NS (500 * SPOOL_MS)

/* And deletes the members. */
static char *verdict_on(cJSON *members, bool names_hosts)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (file) {
        verdict_print(file, members, names_hosts);
        fclose(file);
    }
    cJSON_Delete(members);
    return text;
}

char *inquiry_of_this_host(struct collector *collector, enum member_detail detail)
{
    const struct view *view = collector_view(collector);
    cJSON *members = view ? cJSON_CreateArray() : NULL;
    if (!members)
        return NULL;
    cJSON_AddItemToArray(members, member_describe(view, collector->meter, detail));
    member_add_siblings(view, detail, members);
    return verdict_on(members, false);
}

/* Stacks are taken only if somebody is waited for. */
static char *inquire_here(struct collector *collector)
{
    char *verdict = inquiry_of_this_host(collector, MEMBER_WORK);
    if (!verdict || !*verdict)
        return verdict;
    free(verdict);
    return inquiry_of_this_host(collector, MEMBER_STACKS);
}

/* Whether another host's call is there, which we have yet to answer. */
static bool is_being_called(const struct collector *collector, const char *shared)
{
    cJSON *call = board_read(shared, BOARD_ROLL_CALL);
    const bool is_called = board_number(call, "purpose", 0) == ROLL_CALL_FOR_HANG &&
                           board_number(call, "id", 0) > collector->seen_call;
    cJSON_Delete(call);
    return is_called;
}

static char *lead(struct inquiry *inquiry, struct collector *collector)
{
    cJSON *members = roll_call_collect(&inquiry->call);
    char *verdict = members ? verdict_on(members, true) : NULL;
    struct rtl_error err;
    if (!verdict)
        return NULL;
    cJSON *document = rtl_document_create();
    rtl_document_add_integer(document, "id", inquiry->call.request.id);
    rtl_document_add_text(document, "verdict", verdict);
    if (!board_write(inquiry->call.folder, BOARD_HANG, document, &err))
        collector->say("%s", err.message);
    cJSON_Delete(document);
    return verdict;
}

/* The leader may die too. */
static char *follow(struct inquiry *inquiry, struct collector *collector)
{
    cJSON *document = board_read(inquiry->call.folder, BOARD_HANG);
    char *verdict = board_number(document, "id", 0) >= inquiry->call.request.id
                        ? strdup(board_text(document, "verdict"))
                    : spool_now() - inquiry->call.began_ns > 2 * ROLL_CALL_PATIENCE_NS
                        ? inquire_here(collector)
                        : NULL;
    cJSON_Delete(document);
    return verdict;
}

char *inquiry_follow(struct inquiry *inquiry, struct collector *collector, const char *shared,
                     bool finds_hang)
{
    const int64_t now_ns = spool_now();
    struct rtl_error err;
    if (!shared)
        return finds_hang ? inquire_here(collector) : NULL;
    if (!inquiry->is_open && collector->hang_call > inquiry->call.request.id) {
        *inquiry = (struct inquiry){true, .call = {shared, {.id = collector->hang_call}, now_ns}};
    } else if (!inquiry->is_open && finds_hang && !is_being_called(collector, shared)) {
        inquiry->is_open = inquiry->leads =
            roll_call_begin(&inquiry->call, shared, ROLL_CALL_FOR_HANG, &err);
        if (!inquiry->is_open) {
            collector->say("%s", err.message);
            return inquire_here(collector);
        }
    }
    if (!inquiry->is_open || now_ns - inquiry->looked_ns < LOOK_INTERVAL_NS)
        return NULL;
    inquiry->looked_ns = now_ns;
    char *verdict = inquiry->leads ? lead(inquiry, collector) : follow(inquiry, collector);
    if (verdict) {
        inquiry->is_open = false;
        /* Several hosts may have noticed the same hang at once. */
        inquiry->call.request.id = RTL_MAX(inquiry->call.request.id, collector->hang_call);
    }
    return verdict;
}
