/* Numbers this process's call sites. */
#include "sites/sites.h"

#include "core/definitions.h"
#include "core/thread.h"

struct handle_map sites;
static _Atomic uint32_t count;

/* The child has a spool of its own, in which nothing is defined. */
static void in_forked_child(void)
{
    memset(&sites, 0, sizeof sites);
    count = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_forked_child);
}

bool site_has_room(void)
{
    return atomic_load_explicit(&count, memory_order_relaxed) < SPOOL_MOST_SITES;
}

/* Two threads may race here. Each then uses a number of its own, and both are defined. */
COLD uint32_t site_define(uint64_t key, enum spool_record_type type, struct spool_numbered *record,
                          size_t bytes, const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    thread_id(); /* which makes the spool */
    if (!spool || !site_has_room())
        return 0;
    const struct detour detour = detour_begin();
    pthread_once(&once, watch_forks);
    record->number = ++count;
    if (record->number == SPOOL_MOST_SITES)
        note("this process has had %d different stacks and shapes; new ones are not recorded",
             SPOOL_MOST_SITES);
    struct site *site = record->number <= SPOOL_MOST_SITES && define(type, record, bytes, text)
                            ? handle_map_get(&sites, key, sizeof *site)
                            : NULL;
    if (site)
        site->number = record->number;
    detour_end(detour);
    return site ? record->number : 0;
}

uint32_t site_join(uint32_t outer, uint32_t inner, enum spool_join_kind kind)
{
    if (kind != SPOOL_LATER_LAUNCH && !(outer && inner))
        return outer | inner;
    const uint64_t key =
        site_mix(SPOOL_RECORD_JOIN, (uint64_t)kind << 48 | (uint64_t)outer << 24 | inner);
    uint32_t number = site_find(key);
    if (UNLIKELY(!number)) {
        struct spool_join join = {.outer = outer, .inner = inner, .kind = kind};
        number = site_define(key, SPOOL_RECORD_JOIN, &join.numbered, sizeof join, NULL);
    }
    return number ? number : inner;
}
