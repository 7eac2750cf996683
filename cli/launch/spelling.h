/* A plan's options, in the words that the installed rocprofv3 takes. */
#ifndef RTL_CLI_LAUNCH_SPELLING_H
#define RTL_CLI_LAUNCH_SPELLING_H

#include "launch/plan.h"

/* Zeroed at first. A lack of memory is noted, for the one who runs them. */
struct words {
    RTL_ARRAY(const char *) list;
    struct rtl_arena arena;
    bool out_of_memory;
};

void words_add(struct words *words, const char *word);
/* Splits the text at any of the separators. */
void words_add_each(struct words *words, const char *text, const char *separators);
void words_free(struct words *words);

/*
 * Adds the program and the plan's options, but for its counters and its folder. Fails, naming the
 * option, if that rocprofv3 cannot do what one asks.
 */
bool spell_options(struct words *words, const struct plan *plan, struct rtl_error *err);

/* Likewise for -L. */
bool spell_listing(struct words *words, const struct plan *plan, struct rtl_error *err);

/* Fails in the same way unless it has the option `name`, which our `option` needs. */
bool spell_require(const struct plan *plan, const char *name, const char *option,
                   struct rtl_error *err);

#endif
