/* A block of events, and the calls and markers in it. */
#include "collector/sinks/database/store.h"

#include "base/array.h"
#include "collector/decoder/arguments.h"

#include <string.h>

static bool admit(struct store *store, const struct spool_block *block, enum spool_event event,
                  size_t bytes)
{
    return store_admits_events(store, block, event, bytes, 1);
}

/* A span that reaches into the time that is kept stays. */
static bool is_record_too_old(struct store *store, const struct spool_block *block,
                              const struct spool_record *record)
{
    const struct spool_span *span = (const struct spool_span *)record;
    if (record->type == SPOOL_RECORD_MARK || record->type == SPOOL_RECORD_COPY)
        return store_is_too_old(store, block,
                                record->type == SPOOL_RECORD_COPY ? SPOOL_COPY : SPOOL_MARKER,
                                span->start_ns, 1);
    return (record->type <= SPOOL_RECORD_CALL || record->type == SPOOL_RECORD_MEMORY) &&
           span->end_ns &&
           store_is_too_old(store, block,
                            record->type < SPOOL_RECORD_CALL ? SPOOL_MARKER : SPOOL_CALL,
                            span->end_ns, 1);
}

static void add_span(struct store *store, const struct spool_block *block,
                     const struct spool_span *span, struct rtl_rpd_api row)
{
    const int64_t end_ns = span->head.type == SPOOL_RECORD_MARK ? span->start_ns : span->end_ns;
    row.pid = block->pid;
    row.tid = block->tid;
    row.start = span->start_ns;
    row.end = RTL_MAX(end_ns, row.start);
    store_api_row(store, &row);
    store->latest_ns = RTL_MAX(store->latest_ns, row.end);
    if (!end_ns)
        rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_unclosed VALUES (?)", "l", row.id);
}

static void store_marker(struct store *store, const struct spool_block *block, int64_t id,
                         const struct spool_span *span)
{
    static const char *const categories[] = {[SPOOL_RECORD_MARK] = "mark",
                                             [SPOOL_RECORD_RANGE] = "range",
                                             [SPOOL_RECORD_PROCESS_RANGE] = "process_range"};
    const char *text = (const char *)&span->words[1];
    size_t length = strnlen(text, span->head.bytes - sizeof *span - sizeof span->words[0]);
    char *whole = span->words[0] ? store_whole_text(store, span->words[0], text, length) : NULL;
    if (whole)
        length = strlen(text = whole);
    if (admit(store, block, SPOOL_MARKER, STORE_API_BYTES + 2 * length)) {
        const struct rtl_rpd_api row = {
            .id = id,
            .name = store_constant(store, "UserMarker"),
            .domain = store_constant(store, "UserMarker"),
            .category = store_constant(store, categories[span->head.type]),
            .args = rtl_rpd_text(store->writer, text, length),
        };
        add_span(store, block, span, row);
    }
    free(whole);
}

/* Where a call like this one is remembered; NULL if it cannot be. */
static struct known_call *place_for(struct store *store, const struct spool_span *span,
                                    size_t count)
{
    enum { BITS = 12 };
    if (count > RTL_COUNT(store->known_calls->words) ||
        (!store->known_calls &&
         !(store->known_calls = calloc(1 << BITS, sizeof *store->known_calls))))
        return NULL;
    uint64_t hash = span->head.function;
    for (size_t i = 0; i <= count; i++)
        hash = (hash ^ (i < count ? span->words[i] : hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    return &store->known_calls[hash >> (64 - BITS)];
}

static void store_call(struct store *store, const struct spool_block *block, int64_t id,
                       const struct spool_span *span)
{
    const size_t count = (span->head.bytes - sizeof *span) / 8;
    struct known_call unkept = {0}, *call = place_for(store, span, count);
    if (call && call->function == span->head.function && call->bytes == span->head.bytes &&
        memcmp(call->words, span->words, 8 * count) == 0) {
        if (!admit(store, block, SPOOL_CALL, STORE_API_BYTES))
            return;
    } else {
        char text[CALL_ARGUMENTS_BYTES];
        const struct call_signature *function = call_signature_at(span->head.function);
        const size_t length =
            function ? call_format_arguments(function, span->words, count, text) : 0;
        if (!function || !admit(store, block, SPOOL_CALL, STORE_API_BYTES + 2 * length))
            return;
        if (call)
            memcpy(call->words, span->words, 8 * count);
        else
            call = &unkept;
        call->function = span->head.function;
        call->bytes = span->head.bytes;
        call->name = store_constant(store, function->name);
        call->domain = store_constant(store, call_domain(function)->name);
        call->args = rtl_rpd_text(store->writer, text, length);
    }
    add_span(store, block, span,
             (struct rtl_rpd_api){.id = id,
                                  .name = call->name,
                                  .domain = call->domain,
                                  .category = RTL_RPD_EMPTY_TEXT,
                                  .args = call->args,
                                  .correlation = id,
                                  .site = store_site_id(store, block, span->head.site)});
}

void store_events(struct store *store, const struct spool_block *block)
{
    struct decoder decoder = decoder_of(block);
    for (const struct spool_record *record; (record = decoder_next_record(&decoder));) {
        const int64_t id = (int64_t)decoder.id;
        if (store->from_ns && is_record_too_old(store, block, record))
            continue;
        if (record->type <= SPOOL_RECORD_PROCESS_RANGE)
            store_marker(store, block, id, (const struct spool_span *)record);
        else if (record->type == SPOOL_RECORD_CALL)
            store_call(store, block, id, (const struct spool_span *)record);
        else if (record->type == SPOOL_RECORD_MEMORY &&
                 record->bytes >= sizeof(struct spool_memory) &&
                 admit(store, block, SPOOL_CALL, STORE_OP_BYTES))
            store_memory(store, block, id, (const struct spool_memory *)record);
        else if (record->type == SPOOL_RECORD_DRIVER &&
                 admit(store, block, SPOOL_CALL, STORE_OP_BYTES))
            store_driver_event(store, block, id, (const struct spool_text *)record);
        else if (record->type == SPOOL_RECORD_END)
            store_end(store, (const struct spool_end *)record);
        else if (record->type == SPOOL_RECORD_COPY && record->bytes >= sizeof(struct spool_copy) &&
                 admit(store, block, SPOOL_COPY, STORE_OP_BYTES))
            store_copy(store, block, (const struct spool_copy *)record);
        else if (record->type == SPOOL_RECORD_WAIT)
            store_wait(store, block, (const struct spool_wait *)record);
        else if (record->type == SPOOL_RECORD_COUNTS)
            store_counts(store, block, (const struct spool_counts *)record);
    }
}
