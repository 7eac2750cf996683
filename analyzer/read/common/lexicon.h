/*
 * The strings of one parsing thread, which may not touch the trace. That thread numbers them as
 * words, and the trace's thread turns those into the trace's own strings.
 */
#ifndef RTL_READ_COMMON_LEXICON_H
#define RTL_READ_COMMON_LEXICON_H

#include "base/span.h"
#include "model/trace.h"

#include <pthread.h>

enum { RTL_ARG_WORD = UINT8_MAX }; /* an arg's type */

/* A zeroed one is empty. */
struct rtl_lexicon {
    struct rtl_strtab words;
    struct rtl_arena arena; /* which the trace inherits */
    bool out_of_memory;
    pthread_mutex_t lock; /* for adding a word, and for reading one on the other thread */
    char cache_line[64];
    RTL_ARRAY(rtl_str) strings; /* the trace's, by word */
};

/* On the parsing thread. The arg has no text until it is adopted. */
rtl_str rtl_lexicon_word(struct rtl_lexicon *lexicon, struct rtl_span text);
struct rtl_arg rtl_lexicon_text_arg(struct rtl_lexicon *lexicon, struct rtl_span text);

static inline struct rtl_span rtl_lexicon_span(const struct rtl_lexicon *lexicon, rtl_str word)
{
    return (struct rtl_span){rtl_strtab_text(&lexicon->words, word),
                             rtl_strtab_size(&lexicon->words, word)};
}

/* On the trace's thread. */
rtl_str rtl_lexicon_look_up(struct rtl_lexicon *lexicon, struct rtl_trace *trace, rtl_str word);

static inline rtl_str rtl_lexicon_string(struct rtl_lexicon *lexicon, struct rtl_trace *trace,
                                         rtl_str word)
{
    const rtl_str string = word < lexicon->strings.count ? lexicon->strings.items[word] : 0;
    return string || !word ? string : rtl_lexicon_look_up(lexicon, trace, word);
}

/* Gives it the trace's strings for its key and its text. */
static inline void rtl_lexicon_adopt(struct rtl_lexicon *lexicon, struct rtl_trace *trace,
                                     struct rtl_arg *arg)
{
    arg->key = rtl_lexicon_string(lexicon, trace, arg->key);
    if (arg->type != RTL_ARG_WORD)
        return;
    arg->type = RTL_ARG_TEXT;
    arg->text = rtl_trace_text(trace, rtl_lexicon_string(lexicon, trace, (rtl_str)arg->integer));
}

/* Once the parsing is over. The trace gets the arena, and any lack of memory. */
void rtl_lexicon_close(struct rtl_lexicon *lexicon, struct rtl_trace *trace);

#endif
