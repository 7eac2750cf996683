/* Which calls have had an op linked to them, in bounded memory. A zeroed one is empty.
 */
#ifndef RTL_COLLECTOR_SINKS_DATABASE_CALL_CLAIMS_H
#define RTL_COLLECTOR_SINKS_DATABASE_CALL_CLAIMS_H

#include "base/map.h"

struct call_claims {
    struct rtl_map newer, older;
    uint64_t floor; /* up to here, any call may have had one */
    uint64_t highest_newer, highest_older;
};

/* True at most once for each call; and never for one that is some millions of ids old. */
bool call_claims_take(struct call_claims *claims, uint64_t id);
void call_claims_clear(struct call_claims *claims);

#endif
