/* Chrome's trace event format, as PyTorch, TensorFlow, rocprof, DevTools and people write it. */
#ifndef RTL_READ_CHROME_CHROME_H
#define RTL_READ_CHROME_CHROME_H

#include "read/common/lexicon.h"
#include "read/timeline/timeline.h"
#include "syntax/json_items.h"

enum { CHROME_KEYS = 256, CHROME_GUESS_BITS = 12 };

/*
 * A program repeats itself, so a text is most often the one that followed the same few texts last
 * time. Checking that guess is one comparison; finding the text's end and its id is three passes.
 */
struct chrome_guesses {
    uint64_t history; /* the last four ids */
    rtl_str ids[1 << CHROME_GUESS_BITS];
};

static inline rtl_str *chrome_guess(struct chrome_guesses *guesses)
{
    return &guesses->ids[guesses->history * 0x9e3779b97f4a7c15U >> (64 - CHROME_GUESS_BITS)];
}

static inline rtl_str chrome_remember(struct chrome_guesses *guesses, rtl_str id)
{
    guesses->history = guesses->history << 16 ^ id;
    return id;
}

/* A key of "args". They come in much the same order each time, so each suggests the next. */
struct chrome_key {
    char spelling[32]; /* with its quotes and colon */
    uint8_t size;      /* of that; 0 if it does not fit */
    rtl_str id;
    struct chrome_key *followers[3];
};

/* Its strings, and its args' keys, are its parser's words until it is taken. */
struct chrome_event {
    struct rtl_slice slice; /* its args are the batch's, and its order is within that */
    int64_t pid, tid, duration_ns, thread_duration_ns;
    rtl_str pid_name, tid_name; /* where those were not numbers */
    uint64_t id, bind_id;
    rtl_str scope;
    char phase;
    bool has_id, id_is_local, binds_to_enclosing, flows_in, flows_out, is_unwanted;
    bool id_is_word, bind_id_is_word;
};

struct chrome_batch {
    RTL_ARRAY(struct chrome_event) events;
    RTL_ARRAY(struct rtl_arg) args;
    uint32_t records; /* with those that are not wanted */
    struct chrome_parser *parser;
    char cache_line[64];
};

/* One for each thread. */
struct chrome_parser {
    struct rtl_json *json;
    struct chrome_batch *batch;
    rtl_str last_flow_name;
    rtl_str last_categories[2]; /* of slices and of flows, which take turns */
    rtl_str unwanted_categories[2];
    struct rtl_lexicon lexicon;
    struct chrome_guesses name_guesses, nested_guesses;

    struct chrome_key opening, keys[CHROME_KEYS];
    /* Arrays and objects as the file spells them, and the arg that each became. */
    struct rtl_strtab nested_values;
    RTL_ARRAY(struct rtl_arg) nested_args;
    size_t nested_bytes;
    RTL_ARRAY(char) scratch;
};

struct chrome_reader {
    struct chrome_parser *parsers; /* the first is for the trace's own thread */
    struct chrome_batch batches[RTL_MOST_TASKS];
    struct rtl_trace *trace;
    struct rtl_json json;
    struct rtl_timeline timeline;
    struct rtl_strtab stack_keys;
    RTL_ARRAY(struct rtl_gpu) devices;
};

/* These add the next value to the parser's batch. Failures show in the JSON's state. */
void rtl_chrome_read_event(struct chrome_parser *parser);
void rtl_chrome_read_args(struct chrome_parser *parser);
/* Text, a number, or JSON without its blanks. */
struct rtl_arg rtl_chrome_read_value(struct chrome_parser *parser);

/* A member of the outer object, other than the events. */
void rtl_chrome_read_header(struct chrome_reader *reader, struct rtl_span key);
/* Adds parsed events to the timeline. One that is unusable is counted as a flaw. */
bool rtl_chrome_add_batch(struct chrome_reader *reader, struct chrome_batch *batch,
                          struct rtl_error *err);

#endif
