/* Comparing names by their letters and digits alone, in either case, so that "Queue_Id",
 * "queue-id" and "QUEUE ID" are one name. `names` lists alternatives, as in "lds|shared memory". */
#ifndef RTL_TEXT_LETTERS_H
#define RTL_TEXT_LETTERS_H

#include "base/span.h"

/* The same letters; the same as one of `names`; and with one of `names` somewhere in it. */
bool rtl_letters_equal(struct rtl_span a, struct rtl_span b);
bool rtl_letters_match(struct rtl_span text, const char *names);
bool rtl_letters_contain(struct rtl_span text, const char *names);

/* Takes the next alternative off `*names`. False when none is left. */
bool rtl_next_alternative(const char **names, struct rtl_span *name);

#endif
