/*
 * The text is cut where an item seems to begin. If a chunk that begins with an item also ends after
 * one, the cut was right, and so the next chunk begins with one. From a chunk that does not, or
 * that needs a repair, the text is put back and read item by item for a while.
 */
#include "syntax/json_items.h"

#include "base/array.h"
#include "base/parallel.h"

enum { CHUNK_SIZE = 192 << 10, LONGEST_OPENING = 48 };

struct chunk {
    char *buffer, *text;
    size_t capacity;
    size_t size, parsed; /* which is less if the array ends in it, and 0 if it is not sound */
};

struct reading {
    struct rtl_json *json;
    const struct rtl_json_items *items;
    char opening[LONGEST_OPENING]; /* how an item begins, up to its first colon */
    size_t opening_size;
    struct rtl_tasks tasks;
    struct chunk chunks[RTL_MOST_TASKS];
};

static void parse_chunk(void *context, size_t slot, size_t thread)
{
    struct reading *reading = context;
    struct chunk *chunk = &reading->chunks[slot];
    struct rtl_json json;
    struct rtl_error ignored;
    rtl_json_init_text(&json, (struct rtl_span){chunk->text, chunk->size}, &ignored);
    while (!rtl_json_at_end(&json) && *json.pos != ']' && rtl_json_peek(&json) && !json.repairs)
        reading->items->parse(reading->items->context, &json, slot, thread);
    chunk->parsed =
        json.state == RTL_JSON_READING && !json.repairs ? (size_t)(json.pos - chunk->text) : 0;
    rtl_json_finish(&json);
}

static bool learn_opening(struct reading *reading)
{
    const struct rtl_json *json = reading->json;
    const char *colon =
        memchr(json->pos, ':', RTL_MIN((size_t)(json->end - json->pos), sizeof reading->opening));
    if (!colon || *json->pos != '{')
        return false;
    reading->opening_size = (size_t)(colon + 1 - json->pos);
    memcpy(reading->opening, json->pos, reading->opening_size);
    return true;
}

/* The last place in `text` that looks like the start of an item after another, or 0. */
static size_t find_cut(const struct reading *reading, const char *text, size_t size)
{
    for (const char *at = text + size - LONGEST_OPENING;
         (at = memrchr(text, '{', (size_t)(at - text)));) {
        const char *before = at;
        while (before > text && (before[-1] == ',' || rtl_is_blank(before[-1])))
            before--;
        if (before > text && before[-1] == '}' &&
            memcmp(at, reading->opening, reading->opening_size) == 0)
            return (size_t)(at - text);
    }
    return 0;
}

/* Leaves `*added` false near the end of the input, or where no cut is found. */
static bool add_chunk(struct reading *reading, bool *added, struct rtl_error *err)
{
    struct rtl_input *input = reading->json->input;
    struct chunk *chunk = &reading->chunks[rtl_tasks_next_slot(&reading->tasks)];
    *added = false;
    if (!rtl_input_need(input, CHUNK_SIZE, err))
        return false;
    const struct rtl_span window = rtl_input_window(input);
    if (window.size < CHUNK_SIZE || !(chunk->size = find_cut(reading, window.data, window.size)))
        return true;
    input->pos += chunk->size;
    if (!rtl_input_trade(input, &chunk->buffer, &chunk->capacity))
        return rtl_fail_memory(err);
    chunk->text = (char *)window.data;
    chunk->text[chunk->size] = '\0';
    rtl_tasks_add(&reading->tasks);
    return *added = true;
}

/* Of the chunk that was last taken, from where its parsing stopped, and of all after it. */
static bool put_back(struct reading *reading, struct rtl_error *err)
{
    const struct rtl_tasks *tasks = &reading->tasks;
    bool ok = true;
    for (size_t end = tasks->added; ok && end >= tasks->taken; end--) {
        const struct chunk *chunk = &reading->chunks[(end - 1) % tasks->slots];
        const size_t used = end == tasks->taken ? chunk->parsed : 0;
        ok = rtl_input_unread(reading->json->input,
                              (struct rtl_span){chunk->text + used, chunk->size - used}, err);
    }
    return ok;
}

static void read_chunks(struct reading *reading)
{
    struct rtl_json *json = reading->json;
    struct rtl_tasks *tasks = &reading->tasks;
    const struct rtl_json_items *items = reading->items;
    bool ok = true, has_more = true, is_whole = true;
    json->input->pos = json->pos;
    rtl_tasks_open(tasks, parse_chunk, reading);
    while (ok && is_whole && (has_more || rtl_tasks_pending(tasks))) {
        if (has_more && !rtl_tasks_are_full(tasks)) {
            ok = add_chunk(reading, &has_more, json->err);
            continue;
        }
        const size_t slot = rtl_tasks_take(tasks);
        is_whole = reading->chunks[slot].parsed == reading->chunks[slot].size;
        ok = items->take(items->context, slot, !reading->chunks[slot].parsed, json->err);
    }
    rtl_tasks_close(tasks);
    ok = ok && (is_whole || put_back(reading, json->err));
    for (size_t slot = 0; slot < tasks->slots; slot++)
        items->take(items->context, slot, true, json->err);
    json->pos = json->input->pos;
    json->end = json->input->end;
    if (!ok)
        rtl_json_stop(json, RTL_JSON_FAILED);
}

static uint64_t offset_of(const struct rtl_json *json)
{
    return json->input ? json->input->bytes_read - (uint64_t)(json->end - json->pos) : 0;
}

bool rtl_json_read_items(struct rtl_json *json, const struct rtl_json_items *items)
{
    struct reading reading = {.json = json, .items = items};
    /* Each try that stops short puts off the next for twice as long. */
    uint64_t wait = CHUNK_SIZE / 4,
             next_try = rtl_processor_count() > 1 ? offset_of(json) + wait : UINT64_MAX;
    while (!rtl_json_at_end(json) && *json->pos != ']' && rtl_json_peek(json)) {
        if (offset_of(json) >= next_try && learn_opening(&reading)) {
            read_chunks(&reading);
            next_try = offset_of(json) + (wait *= 2);
            continue;
        }
        items->parse(items->context, json, 0, 0);
        if (!items->take(items->context, 0, json->state != RTL_JSON_READING, json->err))
            rtl_json_stop(json, RTL_JSON_FAILED);
    }
    for (size_t i = 0; i < RTL_MOST_TASKS; i++)
        free(reading.chunks[i].buffer);
    const bool is_closed = *json->pos == ']';
    json->pos += is_closed;
    return !is_closed && json->state == RTL_JSON_READING;
}
