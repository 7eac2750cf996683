/* Kernel names cut to fit a column, without making two look alike. */
#include "text/shorten.h"

#include "base/strtab.h"
#include "text/escape.h"

#include <ctype.h>
#include <string.h>

#define GAP "..."
#define ANONYMOUS "(anonymous namespace)::"

enum { GAP_SIZE = sizeof GAP - 1, DEEPEST_SHOWN = 4, ROUNDS = 4, LONGEST_STEP_BACK = 8 };

struct name {
    const char *full, *brief, *shown;
};

/* At most `size` bytes, ending on a whole character. */
static int whole_prefix(const char *text, size_t size)
{
    size = strnlen(text, size);
    while (size && (text[size] & 0xc0) == 0x80)
        size--;
    return (int)size;
}

static const char *cut_to(struct rtl_arena *arena, const char *text, size_t width)
{
    if (!text || strlen(text) <= width)
        return text;
    return rtl_arena_format(arena, "%.*s" GAP, whole_prefix(text, width - GAP_SIZE), text);
}

/* Where a signature's parameters begin; NULL if it is no signature. */
static const char *parameters_of(const char *name)
{
    const char *at = name + strlen(name);
    if (at == name || at[-1] != ')')
        return NULL;
    int open = 0;
    do {
        at--;
        open += (*at == ')') - (*at == '(');
    } while (open && at > name);
    return at > name && at[-1] != ' ' ? at : NULL;
}

/* Leaves out the result, the parameters, and template arguments below `depth` levels. */
static void fold(char *folded, const char *from, int depth, bool keep_namespaces)
{
    const char *parameters = parameters_of(from);
    char *to = folded, *word = folded;
    int angles = 0, parentheses = 0; /* in an expression's parentheses, < and > compare */
    for (; *from && from != parameters; from++) {
        if (strncmp(from, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
            from += strlen(ANONYMOUS) - 1;
            continue;
        }
        parentheses += (*from == '(') - (*from == ')' && parentheses);
        angles -= *from == '>' && !parentheses && angles;
        if (*from == ' ' && !angles && !parentheses && parameters) {
            to = word = folded;
            continue;
        }
        if (angles <= depth && !keep_namespaces && to > word && from[0] == ':' && from[1] == ':') {
            to = word;
            from++;
            continue;
        }
        if (angles <= depth)
            *to++ = *from;
        if (*from == '<' && !parentheses && angles++ == depth)
            to = stpcpy(to, GAP);
        if (!isalnum((unsigned char)*from) && *from != '_')
            word = to;
    }
    *to = '\0';
}

static const char *brief_form(struct rtl_arena *arena, const char *full, size_t width)
{
    if (rtl_text_width(full) <= width)
        return full;
    char *folded = rtl_arena_alloc(arena, strlen(full) * (GAP_SIZE + 1) + 1);
    if (!folded)
        return NULL;
    fold(folded, full, INT32_MAX, true);
    for (int depth = DEEPEST_SHOWN; depth >= 1 && strlen(folded) > width; depth--)
        fold(folded, full, depth, !parameters_of(full));
    return cut_to(arena, *folded ? folded : full, width);
}

static int by_shown(const void *left, const void *right)
{
    const struct name *a = *(const struct name *const *)left,
                      *b = *(const struct name *const *)right;
    int order = strcmp(a->shown, b->shown);
    return order ? order : strcmp(a->full, b->full);
}

/* Where the word begins in which two names first differ. */
static size_t first_difference(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    for (int step = 0; at && step < LONGEST_STEP_BACK && isalnum((unsigned char)a[at - 1]); step++)
        at--;
    return (size_t)whole_prefix(a, at);
}

static const char *show_from(struct rtl_arena *arena, const struct name *name, size_t at,
                             size_t width)
{
    size_t head = RTL_MAX(width / 3, width - RTL_MIN(width, strlen(name->full + at) + GAP_SIZE));
    if (at <= head)
        return cut_to(arena, name->full, width);
    return cut_to(arena,
                  rtl_arena_format(arena, "%.*s" GAP "%s", whole_prefix(name->brief, head),
                                   name->brief, name->full + at),
                  width);
}

static const char *show_numbered(struct rtl_arena *arena, const struct name *name, size_t number,
                                 size_t width)
{
    const char *tag = rtl_arena_format(arena, " #%zu", number);
    const char *head = tag ? cut_to(arena, name->brief, width - strlen(tag)) : NULL;
    return head ? rtl_arena_format(arena, "%s%s", head, tag) : NULL;
}

/* Names that look alike show the part where they differ; in the end, a number. */
static bool tell_apart(struct rtl_arena *arena, struct name **names, size_t count, size_t width)
{
    size_t number = 0;
    for (int round = 0, clashes = 1; clashes; round++) {
        clashes = 0;
        qsort(names, count, sizeof(struct name *), by_shown);
        for (size_t first = 0, end; first < count; first = end) {
            for (end = first + 1; end < count; end++)
                if (strcmp(names[end]->shown, names[first]->shown) != 0)
                    break;
            if (end - first == 1)
                continue;
            clashes = 1;
            size_t at = first_difference(names[first]->full, names[end - 1]->full);
            for (size_t i = first; i < end; i++) {
                if (names[i]->brief == names[i]->full)
                    continue;
                names[i]->shown = round < ROUNDS ? show_from(arena, names[i], at, width)
                                                 : show_numbered(arena, names[i], ++number, width);
                if (!names[i]->shown)
                    return false;
            }
        }
    }
    return true;
}

static bool shorten_distinct(struct rtl_arena *arena, const struct rtl_strtab *distinct,
                             struct name *names, size_t width)
{
    size_t count = rtl_strtab_limit(distinct);
    struct name **order = rtl_arena_alloc(arena, count * sizeof(struct name *));
    for (size_t i = 0; order && i < count; i++) {
        names[i].full = rtl_strtab_text(distinct, (rtl_str)i);
        names[i].shown = names[i].brief = brief_form(arena, names[i].full, width);
        order[i] = &names[i];
        if (!names[i].brief)
            return false;
    }
    return order && tell_apart(arena, order, count, width);
}

bool rtl_shorten_names(struct rtl_arena *arena, const char **names, size_t count, size_t width)
{
    struct rtl_strtab distinct = {0};
    rtl_str id;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = rtl_strtab_intern(&distinct, names[i], strlen(names[i]), &id);
    struct name *forms = rtl_arena_alloc(arena, rtl_strtab_limit(&distinct) * sizeof *forms);
    ok = ok && forms &&
         shorten_distinct(arena, &distinct, forms, RTL_MAX(width, RTL_NARROWEST_NAME));
    for (size_t i = 0; ok && i < count; i++) {
        const char *shown = forms[rtl_strtab_find(&distinct, names[i], strlen(names[i]))].shown;
        names[i] = rtl_arena_copy(arena, shown, strlen(shown));
        ok = names[i] != NULL;
    }
    rtl_strtab_free(&distinct);
    return ok;
}
