/* Sets of numbers, and numbers for what a format wants told apart. */
#include "export/ids.h"

bool rtl_claim(struct rtl_claims *claims, int64_t owner, int64_t number, int64_t *id, bool *is_new)
{
    const int64_t pair[] = {owner, number};
    rtl_str key;
    *id = number;
    *is_new = false;
    if (!RTL_RESERVE(&claims->ids, claims->ids.count + 1) ||
        !rtl_strtab_intern(&claims->keys, pair, sizeof pair, &key))
        return false;
    if (key <= claims->ids.count) {
        *id = claims->ids.items[key - 1];
        return true;
    }
    while (rtl_map_get(&claims->taken, (uint64_t)*id))
        *id = ++claims->spare;
    *is_new = true;
    claims->ids.items[claims->ids.count++] = *id;
    return rtl_map_put(&claims->taken, (uint64_t)*id, 1);
}

void rtl_claims_free(struct rtl_claims *claims)
{
    rtl_strtab_free(&claims->keys);
    rtl_map_free(&claims->taken);
    free(claims->ids.items);
}
