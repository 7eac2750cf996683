/* What the parts of the public interface share. */
#ifndef RTL_API_API_H
#define RTL_API_API_H

#include "analysis/operators/peaks.h"
#include "model/trace.h"
#include "rtl/models.h"

#include <locale.h>

/* This thread's, for rtl_last_error. */
struct rtl_error *rtl_api_error(void);

/* Yields false, naming the function, unless the caller kept to what its header asks. */
#define RTL_API_EXPECT(condition, problem) \
    ((condition) || rtl_fail(rtl_api_error(), "%s: %s", __func__, problem))
#define RTL_API_GIVEN(pointers) RTL_API_EXPECT(pointers, "an argument is NULL")

/* The caller's locale may have a decimal comma. Returns what rtl_api_leave needs. */
locale_t rtl_api_enter(void);
void rtl_api_leave(locale_t previous);

/* Fills the caller's struct, which may be shorter or longer than this release's. */
void rtl_api_give(void *theirs, size_t their_size, const void *ours, size_t our_size);
/* Copies a struct that starts with its size, or NULL. Fails if it sets fields unknown here. */
bool rtl_api_take(void *ours, size_t our_size, const void *theirs);

/* Zeroed. NULL when out of memory, with the error set. */
void *rtl_api_allocate(size_t size);

struct rtl_models {
    struct rtl_operators *set;
    struct rtl_arena last_cost; /* its texts */
};

/* Accepts NULL, as "none given". */
bool rtl_api_check_dtype(const char *dtype);

/* `work` and `roofline` are NULL if not known. Texts go in `arena`. */
bool rtl_api_give_cost(const struct rtl_work *work, const struct rtl_roofline *roofline,
                       double simulated_us, struct rtl_arena *arena, struct rtl_cost *cost,
                       size_t size);

/* As JSON text. NULL when out of memory. */
const char *rtl_api_json_of_value(struct rtl_arena *arena, struct rtl_value value);
const char *rtl_api_json_of_named(struct rtl_arena *arena, const struct rtl_named_value *entries,
                                  size_t count);
const char *rtl_api_json_of_args(struct rtl_arena *arena, const struct rtl_trace *trace,
                                 const struct rtl_arg *args, size_t count);
/* Sets the parameters of `work` from a JSON object. */
bool rtl_api_parameters_of_json(struct rtl_arena *arena, const char *json, struct rtl_work *work,
                                struct rtl_error *err);

#endif
