/* The Chrome JSON of many ranks as one file, record by record, as TraceLens lays it out. */
#include "rewrite/fusion.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"
#include "export/chrome/openings.h"
#include "export/values.h"
#include "rewrite/records.h"
#include "text/letters.h"

/* Numbers that each rank counts by itself. A rank's are raised by its number of strides. */
enum field { PID, ID, LINK, FIELDS };

struct place {
    int64_t pid;
    bool has_gpu_work;
};

struct fusion {
    const struct rtl_fusion_part *part;
    struct rtl_output out;
    bool keeps_frames, has_correlations, has_written, out_of_memory;
    int64_t highest[FIELDS], highest_external_id, strides[FIELDS];
    int64_t places_before;
    RTL_ARRAY(struct place) places; /* of the current part */
    struct rtl_map place_numbers;
    RTL_ARRAY(char) text;
};

static bool is_kept(const struct fusion *fusion, const struct rtl_record *record)
{
    if (record->phase == 'M')
        return !rtl_span_starts(record->name, "process_");
    return !rtl_span_is(record->category, "Trace") &&
           (fusion->keeps_frames || !rtl_span_is(record->category, "python_function"));
}

static void note_place(void *context, const struct rtl_record *record)
{
    struct fusion *fusion = context;
    const int64_t values[FIELDS] = {record->pid, record->id, record->correlation};
    if (!is_kept(fusion, record))
        return;
    for (int field = 0; field < FIELDS; field++)
        fusion->highest[field] = RTL_MAX(fusion->highest[field], values[field]);
    fusion->highest_external_id = RTL_MAX(fusion->highest_external_id, record->external_id);
    fusion->has_correlations |= record->correlation != RTL_UNKNOWN;
}

static void choose_strides(struct fusion *fusion, int64_t highest_rank)
{
    if (!fusion->has_correlations)
        fusion->highest[LINK] = fusion->highest_external_id;
    /* An arrow's id is its launch's link, and must stay so. */
    fusion->highest[ID] = fusion->highest[LINK] =
        RTL_MAX(fusion->highest[ID], fusion->highest[LINK]);
    for (int field = 0; field < FIELDS; field++) {
        fusion->strides[field] = 100;
        for (int64_t rest = fusion->highest[field];
             rest >= 10 && fusion->strides[field] < INT64_MAX / 10; rest /= 10)
            fusion->strides[field] *= 10;
    }
    /* Viewers take a pid of 32 bits. Beyond that, processes are numbered in turn. */
    if (fusion->strides[PID] > INT32_MAX / (highest_rank + 1))
        fusion->strides[PID] = 0;
}

static int64_t raised(const struct fusion *fusion, enum field field, int64_t value)
{
    return (int64_t)((uint64_t)value +
                     (uint64_t)fusion->part->rank * (uint64_t)fusion->strides[field]);
}

static int64_t place_record(struct fusion *fusion, const struct rtl_record *record)
{
    size_t number = rtl_map_get(&fusion->place_numbers, (uint64_t)record->pid);
    if (!number) {
        number = fusion->places.count + 1;
        const struct place place = {fusion->strides[PID] ? raised(fusion, PID, record->pid)
                                                         : fusion->places_before + (int64_t)number,
                                    false};
        if (!RTL_PUSH(&fusion->places, place) ||
            !rtl_map_put(&fusion->place_numbers, (uint64_t)record->pid, number)) {
            fusion->out_of_memory = true;
            return 0;
        }
    }
    fusion->places.items[number - 1].has_gpu_work |=
        rtl_letters_match(record->category, "kernel|gpu_memcpy|gpu_memset");
    return fusion->places.items[number - 1].pid;
}

static void put_key(struct rtl_output *out, struct rtl_span key)
{
    rtl_output_json_string(out, key.data, key.size);
    rtl_output_char(out, ':');
}

static void put_raw(struct rtl_output *out, struct rtl_json *json)
{
    struct rtl_span value = rtl_json_raw(json);
    if (value.size)
        rtl_output_bytes(out, value.data, value.size);
}

static void put_original(struct rtl_output *out, const char *name, int64_t value)
{
    if (value != RTL_UNKNOWN)
        rtl_output_format(out, ",\"%s_raw\":%" PRId64, name, value);
}

/* `json` is at the record's args, or NULL if it has none. */
static void put_args(struct fusion *fusion, const struct rtl_record *record, struct rtl_json *json)
{
    struct rtl_output *out = &fusion->out;
    const char *link_name = fusion->has_correlations ? "correlation" : "External id";
    int64_t link = fusion->has_correlations ? record->correlation : record->external_id;
    bool has_args = json && rtl_json_enter(json, '{');
    rtl_output_text(out, "\"args\":{");
    for (struct rtl_span key; has_args && rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "rank")) {
            rtl_json_skip(json);
            continue;
        }
        bool is_link = link != RTL_UNKNOWN && rtl_span_equal(key, rtl_span_of(link_name));
        put_key(out, key);
        if (is_link)
            rtl_output_int(out, raised(fusion, LINK, rtl_json_integer(json, link)));
        else
            put_raw(out, json);
        rtl_output_char(out, ',');
    }
    rtl_output_format(out, "\"rank\":%" PRId64, fusion->part->rank);
    put_original(out, "pid", record->pid);
    put_original(out, "id", record->id);
    put_original(out, link_name, link);
    rtl_output_char(out, '}');
}

/* False if the member stays as it is. */
static bool put_changed(struct fusion *fusion, const struct rtl_record *record, struct rtl_span key)
{
    if (rtl_span_is(key, "pid") && record->pid != RTL_UNKNOWN)
        rtl_output_int(&fusion->out, place_record(fusion, record));
    else if (rtl_span_is(key, "id") && record->id != RTL_UNKNOWN)
        rtl_output_int(&fusion->out, raised(fusion, ID, record->id));
    else if (rtl_span_is(key, "ts") && record->time_ns != RTL_UNKNOWN && fusion->part->shift_ns)
        rtl_output_micros(&fusion->out, rtl_add_capped(record->time_ns, fusion->part->shift_ns));
    else
        return false;
    return true;
}

static void begin_record(struct fusion *fusion)
{
    rtl_output_text(&fusion->out, fusion->has_written ? ",\n{" : "\n{");
    fusion->has_written = true;
}

static void copy_record(void *context, const struct rtl_record *record)
{
    struct fusion *fusion = context;
    struct rtl_output *out = &fusion->out;
    if (!is_kept(fusion, record))
        return;
    if (!RTL_RESERVE(&fusion->text, record->text.size + 1)) {
        fusion->out_of_memory = true;
        return;
    }
    *(char *)mempcpy(fusion->text.items, record->text.data, record->text.size) = '\0';
    struct rtl_json json;
    struct rtl_error ignored;
    rtl_json_init_text(&json, (struct rtl_span){fusion->text.items, record->text.size}, &ignored);
    rtl_json_enter(&json, '{');
    begin_record(fusion);
    const char *comma = "";
    bool has_args = false;
    for (struct rtl_span key; rtl_json_member(&json, &key); comma = ",") {
        rtl_output_text(out, comma);
        if (rtl_span_is(key, "args")) {
            put_args(fusion, record, &json);
            has_args = true;
            continue;
        }
        put_key(out, key);
        if (put_changed(fusion, record, key))
            rtl_json_skip(&json);
        else
            put_raw(out, &json);
    }
    if (!has_args) {
        rtl_output_text(out, comma);
        put_args(fusion, record, NULL);
    }
    rtl_output_char(out, '}');
    rtl_json_finish(&json);
}

static void name_places(struct fusion *fusion)
{
    int64_t rank = fusion->part->rank;
    for (size_t i = 0; i < fusion->places.count; i++) {
        const struct place *place = &fusion->places.items[i];
        begin_record(fusion);
        rtl_output_format(&fusion->out,
                          "\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%" PRId64
                          ",\"tid\":0,\"args\":{\"name\":\"RANK %" PRId64 " - %s\"}}",
                          place->pid, rank, place->has_gpu_work ? "GPU" : "CPU");
        begin_record(fusion);
        rtl_output_format(&fusion->out,
                          "\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%" PRId64
                          ",\"tid\":0,\"args\":{\"sort_index\":%" PRId64 "}}",
                          place->pid, 2 * rank + place->has_gpu_work);
    }
    fusion->places_before += (int64_t)fusion->places.count;
    fusion->places.count = 0;
    rtl_map_free(&fusion->place_numbers);
}

bool rtl_fuse(const struct rtl_fusion_part *parts, size_t count, bool keeps_frames,
              const char *shortfall, const char *path, struct rtl_error *err)
{
    struct fusion fusion = {.keeps_frames = keeps_frames};
    const struct rtl_record_visitor first_pass = {&fusion, note_place, NULL},
                                    copier = {&fusion, copy_record, NULL};
    int64_t highest_rank = 0;
    for (size_t i = 0; i < count; i++) {
        highest_rank = RTL_MAX(highest_rank, parts[i].rank);
        if (!rtl_records_walk(parts[i].path, &first_pass, err))
            return false;
    }
    choose_strides(&fusion, highest_rank);
    if (!rtl_output_open(&fusion.out, path, NULL, err))
        return false;
    rtl_output_text(&fusion.out, RTL_FUSION_OPENING);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        fusion.part = &parts[i];
        ok = rtl_records_walk(parts[i].path, &copier, err);
        name_places(&fusion);
    }
    rtl_end_chrome_json(&fusion.out, shortfall, NULL);
    ok = ok && (!fusion.out_of_memory || rtl_fail_memory(err)) &&
         rtl_output_commit(&fusion.out, err);
    rtl_output_discard(&fusion.out);
    free(fusion.places.items);
    free(fusion.text.items);
    return ok;
}
