/* The strings of one parsing thread. */
#include "read/common/lexicon.h"

#include "read/common/late_args.h"

rtl_str rtl_lexicon_word(struct rtl_lexicon *lexicon, struct rtl_span text)
{
    rtl_str word = rtl_strtab_find(&lexicon->words, text.data, text.size);
    if (word || !text.size)
        return word;
    pthread_mutex_lock(&lexicon->lock);
    lexicon->out_of_memory |= !rtl_strtab_intern(&lexicon->words, text.data, text.size, &word);
    pthread_mutex_unlock(&lexicon->lock);
    return word;
}

struct rtl_arg rtl_lexicon_text_arg(struct rtl_lexicon *lexicon, struct rtl_span text)
{
    if (!rtl_seldom_repeats(text))
        return (struct rtl_arg){.type = RTL_ARG_WORD, .integer = rtl_lexicon_word(lexicon, text)};
    const char *copy = rtl_arena_copy(&lexicon->arena, text.data, text.size);
    lexicon->out_of_memory |= !copy;
    return (struct rtl_arg){.type = RTL_ARG_TEXT, .text = copy ? copy : ""};
}

rtl_str rtl_lexicon_look_up(struct rtl_lexicon *lexicon, struct rtl_trace *trace, rtl_str word)
{
    pthread_mutex_lock(&lexicon->lock);
    const struct rtl_span text = rtl_lexicon_span(lexicon, word);
    pthread_mutex_unlock(&lexicon->lock);
    const rtl_str string = rtl_trace_intern(trace, text.data, text.size);
    if (RTL_EXTEND(&lexicon->strings, (size_t)word + 1))
        lexicon->strings.items[word] = string;
    else
        trace->out_of_memory = true;
    return string;
}

void rtl_lexicon_close(struct rtl_lexicon *lexicon, struct rtl_trace *trace)
{
    trace->out_of_memory |= lexicon->out_of_memory;
    rtl_arena_adopt(&trace->arena, &lexicon->arena);
    rtl_strtab_free(&lexicon->words);
    free(lexicon->strings.items);
}
