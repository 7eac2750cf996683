/* Which calls have had an op linked to them, in bounded memory. */
#include "collector/sinks/database/call_claims.h"

#include "base/array.h"
#include "export/ids.h"

enum { MOST_WORDS = 1 << 16 };

bool call_claims_take(struct call_claims *claims, uint64_t id)
{
    if (claims->newer.count > MOST_WORDS) {
        rtl_map_free(&claims->older);
        *claims = (struct call_claims){.older = claims->newer,
                                       .floor = RTL_MAX(claims->floor, claims->highest_older),
                                       .highest_older = claims->highest_newer};
    }
    if (id <= claims->floor || rtl_set_has(&claims->newer, id) || rtl_set_has(&claims->older, id))
        return false;
    claims->highest_newer = RTL_MAX(claims->highest_newer, id);
    return rtl_set_add(&claims->newer, id);
}

void call_claims_clear(struct call_claims *claims)
{
    rtl_map_free(&claims->newer);
    rtl_map_free(&claims->older);
    *claims = (struct call_claims){0};
}
