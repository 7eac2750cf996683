/* What kind of work a kernel does, going by its name. */
#include "analysis/categories.h"

#include "analysis/collective.h"
#include "base/array.h"

#include <string.h>
#include <strings.h>

enum { MOST_WORDS = 6 };

typedef const char *word_list[MOST_WORDS];

/* Collectives come before both tables, in which the first row that fits wins. */
static const struct {
    const char *category;
    word_list words;
} categories[] = {
    {"Attention", {"flash", "attn", "fmha", "attention"}},
    {"GEMM", {"gemm", "matmul", "cijk", "nvjet"}},
    {"Elementwise", {"elementwise"}},
    {"Reduction", {"reduce", "sum", "lpnorm"}},
    {"Convolution", {"conv"}},
    {"Normalization", {"norm"}},
    {"Memory", {"copy", "memcpy", "memset", "fill"}},
};

static const struct {
    enum rtl_activity activity;
    word_list words;
} activities[] = {
    {RTL_ACTIVITY_GEMM, {"cublasLt", "Cijk", "gemm", "nvjet"}},
    {RTL_ACTIVITY_CK_BACKWARD, {"FmhaBwd", "kernel_func", "flash_bprop"}},
    {RTL_ACTIVITY_CK_FORWARD, {"FmhaFwd", "flash_fprop"}},
    {RTL_ACTIVITY_MEMORY, {"copy", "memcpy", "memset"}},
    {RTL_ACTIVITY_TRANSFORMER_ENGINE, {"transformer_engine"}},
    {RTL_ACTIVITY_AITER_FORWARD, {"aiter::fmha_fwd"}},
    {RTL_ACTIVITY_AITER_BACKWARD, {"aiter::fmha_bwd"}},
    {RTL_ACTIVITY_FILL, {"fillBuffer"}},
};

/* Longer words that hold one of those and mean something else. */
static const struct {
    const char *word;
    size_t offset; /* of the shorter word in it */
} false_friends[] = {{"conver", 0}, {"prefill", 3}, {"assum", 2}, {"consum", 3}, {"resum", 2}};

const char *const rtl_activity_names[RTL_ACTIVITIES] = {
    "xla",   "aiterfwd", "aiterbwd",      "gemm",       "ckbwd",
    "ckfwd", "te",       "memcpy/memset", "fillBuffer", "rccl",
};

static bool is_false_friend(const char *name, const char *found)
{
    for (size_t i = 0; i < RTL_COUNT(false_friends); i++)
        if ((size_t)(found - name) >= false_friends[i].offset &&
            strncasecmp(found - false_friends[i].offset, false_friends[i].word,
                        strlen(false_friends[i].word)) == 0)
            return true;
    return false;
}

static bool has_word(const char *name, size_t within, const word_list words)
{
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        for (const char *at = name; (at = strcasestr(at, words[i])) && at < name + within; at++)
            if (!is_false_friend(name, at))
                return true;
    return false;
}

const char *rtl_kernel_category(const char *name)
{
    if (rtl_is_collective(name))
        return "COMM";
    /* The function's own name says more than its template arguments do. */
    const size_t reaches[] = {strcspn(name, "<"), strlen(name)};
    for (size_t pass = 0; pass < RTL_COUNT(reaches); pass++)
        for (size_t i = 0; i < RTL_COUNT(categories); i++)
            if (has_word(name, reaches[pass], categories[i].words))
                return categories[i].category;
    return "Other";
}

enum rtl_activity rtl_kernel_activity(const char *name)
{
    if (rtl_is_collective(name))
        return RTL_ACTIVITY_COLLECTIVE;
    for (size_t i = 0; i < RTL_COUNT(activities); i++)
        if (has_word(name, strlen(name), activities[i].words))
            return activities[i].activity;
    return RTL_ACTIVITY_XLA;
}
