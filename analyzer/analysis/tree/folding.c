/*
 * Ranges play the operators, and their texts may hold a request's id. An operator for each text
 * would make every sheet as long as the trace, so where there are too many they share names.
 */
#include "analysis/tree/builder.h"
#include "base/sort.h"
#include "text/number.h"

enum { MOST_NAMES = 10000, MOST_IN_A_FAMILY = 100, PATTERN_BYTES = 256, SHORTEST_HEX_ID = 4 };

#define OTHER_RANGES "(other ranges)"

/* The names that have one pattern, or one name. */
struct family {
    int64_t time_ns;
    uint32_t names;
    rtl_str name;
};

struct folding {
    struct rtl_tree *tree;
    uint32_t *family_of; /* by name: 1 + an index into `families`, or 0 if no operator has it */
    size_t name_limit, names;
    RTL_ARRAY(struct family) families;
};

static bool is_letter(char c)
{
    return (unsigned)((c | ' ') - 'a') < 26;
}

/* The text with "#" for each word that has a digit or could be hexadecimal. Returns its size. */
static size_t pattern_of(const char *text, char pattern[PATTERN_BYTES])
{
    size_t size = 0;
    while (*text && size < PATTERN_BYTES) {
        size_t length = 0;
        bool has_digit = false, is_hex = true;
        for (; is_letter(text[length]) || rtl_is_digit(text[length]); length++) {
            has_digit |= rtl_is_digit(text[length]);
            is_hex &= (text[length] | ' ') <= 'f';
        }
        if (has_digit || (is_hex && length >= SHORTEST_HEX_ID)) {
            pattern[size++] = '#';
        } else {
            length = RTL_MIN(RTL_MAX(length, (size_t)1), PATTERN_BYTES - size);
            memcpy(pattern + size, text, length);
            size += length;
        }
        text += length;
    }
    return size;
}

static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
    return hash;
}

static bool find_families(struct folding *folding)
{
    struct rtl_map by_pattern = {0};
    char pattern[PATTERN_BYTES];
    bool ok = true;
    for (rtl_str name = 1; ok && name < folding->name_limit; name++) {
        if (!folding->family_of[name])
            continue;
        const size_t size = pattern_of(rtl_trace_text(folding->tree->trace, name), pattern);
        const uint64_t hash = hash_of(pattern, size);
        /* Past so many patterns the texts have none, and a name with a new one stands alone. */
        uint64_t alone = 0, *number = rtl_map_find(&by_pattern, hash);
        if (!number)
            number = by_pattern.count < MOST_NAMES ? rtl_map_at(&by_pattern, hash) : &alone;
        ok = number && (*number || RTL_PUSH(&folding->families, (struct family){.name = name}));
        if (!ok)
            break;
        *number = *number ? *number : folding->families.count;
        folding->family_of[name] = (uint32_t)*number;
        struct family *family = &folding->families.items[*number - 1];
        if (++family->names == MOST_IN_A_FAMILY + 1)
            family->name = rtl_trace_intern(folding->tree->trace, pattern, size);
    }
    rtl_map_free(&by_pattern);
    return ok;
}

/* Names that are few to their pattern, as those of layers are, stay apart. */
static bool split_small_families(struct folding *folding)
{
    for (rtl_str name = 1; name < folding->name_limit; name++) {
        const struct family *family = folding->family_of[name]
                                          ? &folding->families.items[folding->family_of[name] - 1]
                                          : NULL;
        if (!family || family->names > MOST_IN_A_FAMILY || family->name == name)
            continue;
        if (!RTL_PUSH(&folding->families, (struct family){.name = name}))
            return false;
        folding->family_of[name] = (uint32_t)folding->families.count;
    }
    return true;
}

static struct family *family_at(const struct folding *folding, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(folding->tree, id);
    return node->kind == RTL_NODE_OPERATOR && node->name
               ? &folding->families.items[folding->family_of[node->name] - 1]
               : NULL;
}

/* For texts with no pattern: only those that took the most time keep their names. */
static bool merge_the_least(struct folding *folding)
{
    const size_t count = folding->families.count;
    int64_t *times = malloc(count * sizeof *times);
    if (!times)
        return false;
    for (rtl_node_id id = 1; id < folding->tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(folding->tree, id);
        struct family *family = family_at(folding, id);
        if (family)
            family->time_ns = rtl_add_capped(family->time_ns, node->end_ns - node->start_ns);
    }
    for (size_t i = 0; i < count; i++)
        times[i] = folding->families.items[i].time_ns;
    rtl_sort_integers(times, count);
    const rtl_str other = rtl_trace_string(folding->tree->trace, OTHER_RANGES);
    for (size_t i = 0; i < count; i++)
        if (folding->families.items[i].time_ns <= times[count - MOST_NAMES])
            folding->families.items[i].name = other;
    free(times);
    return true;
}

static bool fold(struct folding *folding)
{
    struct rtl_tree *tree = folding->tree;
    if (!find_families(folding) || !split_small_families(folding) ||
        (folding->families.count > MOST_NAMES && !merge_the_least(folding)))
        return false;
    for (rtl_node_id id = 1; id < tree->nodes.count; id++) {
        const struct family *family = family_at(folding, id);
        if (family)
            rtl_tree_node(tree, id)->name = family->name;
    }
    tree->folded_names = folding->names;
    return true;
}

void rtl_tree_fold_ranges(struct rtl_tree *tree)
{
    struct folding folding = {tree, .name_limit = rtl_strtab_limit(&tree->trace->strings)};
    if (!tree->ranges_are_operators || folding.name_limit <= MOST_NAMES)
        return;
    folding.family_of = calloc(folding.name_limit, sizeof *folding.family_of);
    for (rtl_node_id id = 1; folding.family_of && id < tree->nodes.count; id++) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (node->kind == RTL_NODE_OPERATOR && !folding.family_of[node->name]) {
            folding.family_of[node->name] = 1;
            folding.names++;
        }
    }
    tree->out_of_memory |= !folding.family_of || (folding.names > MOST_NAMES && !fold(&folding));
    free(folding.family_of);
    free(folding.families.items);
}
