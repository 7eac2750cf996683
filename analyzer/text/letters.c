/*
 * Comparing names by their letters and digits alone, in either case, so that "Queue_Id", "queue-id"
 * and "QUEUE ID" are one name.
 */
#include "text/letters.h"

#include "text/number.h"

/* The next letter or digit, in lower case; 0 when there is none. */
static int next_letter(struct rtl_span *text)
{
    while (text->size) {
        char c = *text->data++;
        text->size--;
        if (rtl_is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26)
            return c | 0x20;
    }
    return 0;
}

/* Takes the letters of `prefix` off `*text`, if they are there. */
static bool take_letters(struct rtl_span *text, struct rtl_span prefix)
{
    for (int letter; (letter = next_letter(&prefix));)
        if (letter != next_letter(text))
            return false;
    return true;
}

bool rtl_letters_equal(struct rtl_span a, struct rtl_span b)
{
    return take_letters(&a, b) && !next_letter(&a);
}

bool rtl_next_alternative(const char **names, struct rtl_span *name)
{
    const char *end = strchrnul(*names, '|');
    *name = rtl_span_between(*names, end);
    *names = *end ? end + 1 : end;
    return name->size > 0;
}

bool rtl_letters_match(struct rtl_span text, const char *names)
{
    for (struct rtl_span name; rtl_next_alternative(&names, &name);)
        if (rtl_letters_equal(text, name))
            return true;
    return false;
}

bool rtl_letters_contain(struct rtl_span text, const char *names)
{
    for (struct rtl_span name; rtl_next_alternative(&names, &name);) {
        for (size_t i = 0; i < text.size; i++) {
            struct rtl_span rest = {text.data + i, text.size - i};
            if ((*rest.data | 0x20) == (*name.data | 0x20) && take_letters(&rest, name))
                return true;
        }
    }
    return false;
}
