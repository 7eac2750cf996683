/*
 * The calling thread's native stack.
 *
 * Unwinding takes some 20 µs, so a thread remembers where each stack had its return addresses. If
 * the stack pointer is the same and those words are too, it is that stack again. The first word
 * that differs leads to the next stack to try.
 */
#include "sites/native.h"

#include "core/definitions.h"
#include "core/elf.h"
#include "core/loader.h"
#include "core/thread.h"
#include "sites/sites.h"
#include "sites/stacks.h"

#include <unwind.h>

enum { BUCKET_BITS = 12, MOST_CACHED_BYTES = 32 << 20 };

struct slot {
    const uint64_t *at;
    uint64_t address;
};

struct known_stack {
    struct known_stack *next; /* in its bucket */
    uint64_t branch;          /* how the search comes here */
    uint64_t key;
    uint32_t first, count; /* of its slots; the search has seen those before them */
    struct slot slots[];
};

struct stack_cache {
    uint64_t epoch;
    size_t bytes;
    struct known_stack *buckets[1 << BUCKET_BITS];
};

static struct {
    __typeof__(_Unwind_Backtrace) *_Atomic backtrace;
    __typeof__(_Unwind_GetIP) *_Atomic address;
    __typeof__(_Unwind_GetCFA) *_Atomic frame;
} unwinder;

void native_find_unwinder(void)
{
    static atomic_bool has_told;
    static const char library[] = "libgcc_s";
    unwinder.address = loader_find_loaded(library, "_Unwind_GetIP");
    unwinder.frame = loader_find_loaded(library, "_Unwind_GetCFA");
    unwinder.backtrace = unwinder.address && unwinder.frame
                             ? loader_find_loaded(library, "_Unwind_Backtrace")
                             : NULL;
    if (!unwinder.backtrace && !atomic_exchange(&has_told, true))
        note("%s is not loaded, so there are no native stacks", library);
}

struct walk {
    uint32_t count;
    bool is_cut;
    struct slot slots[STACK_MOST_FRAMES];
};

/* A frame that a signal interrupted has its address elsewhere, and so always matches. */
UNSANITIZED static _Unwind_Reason_Code add_slot(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    const uint64_t address = unwinder.address(context);
    const uint64_t *at = (const uint64_t *)unwinder.frame(context) - 1;
    walk->is_cut = address && walk->count == STACK_MOST_FRAMES;
    if (!address || walk->is_cut)
        return _URC_END_OF_STACK;
    walk->slots[walk->count++] = (struct slot){*at == address ? at : NULL, address};
    return _URC_NO_REASON;
}

/* The caller frees it. NULL if it cannot be had. */
static struct walk *unwind(void)
{
    __typeof__(_Unwind_Backtrace) *backtrace = unwinder.backtrace;
    struct walk *walk = backtrace ? calloc(1, sizeof *walk) : NULL;
    if (walk)
        backtrace(add_slot, walk);
    return walk;
}

static struct known_stack **bucket_of(struct stack_cache *cache, uint64_t branch)
{
    return &cache->buckets[branch % (1 << BUCKET_BITS)];
}

static const struct known_stack *find(struct stack_cache *cache, uint64_t branch)
{
    const struct known_stack *known = *bucket_of(cache, branch);
    while (known && known->branch != branch)
        known = known->next;
    return known;
}

static void drop_cache(void *data)
{
    struct stack_cache *cache = data;
    for (size_t i = 0; cache && i < (1 << BUCKET_BITS); i++)
        for (struct known_stack *known = cache->buckets[i], *next; known; known = next) {
            next = known->next;
            free(known);
        }
    free(cache);
    self.stacks = NULL;
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, drop_cache) == 0;
}

static COLD struct stack_cache *renew_cache(uint64_t epoch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct detour detour = detour_begin();
    pthread_once(&once, create_exit_key);
    drop_cache(self.stacks);
    if (has_exit_key && (self.stacks = calloc(1, sizeof *self.stacks)))
        self.stacks->epoch = epoch;
    if (has_exit_key)
        pthread_setspecific(exit_key, self.stacks);
    detour_end(detour);
    return self.stacks;
}

/* Where a search ended. After alloca, the next return address is not even in the same place. */
struct dead_end {
    const uint64_t *base, *at; /* the lowest word that counts, and the first that differed */
    uint32_t matched;
    uint64_t by_address, by_place;
};

static COLD uint64_t learn(struct stack_cache *cache, const struct dead_end *end)
{
    const struct detour detour = detour_begin();
    struct walk *walk = unwind();
    uint64_t key = walk ? site_mix(cache->epoch + 1, walk->is_cut) : 0;
    uint32_t count = 0;
    for (uint32_t i = 0; walk && i < walk->count; i++) {
        const struct slot slot = walk->slots[i];
        if (slot.at >= end->base) {
            key = site_mix(key, slot.address);
            walk->slots[count++] = slot;
        }
    }
    const uint32_t first = end->matched < count ? end->matched : 0;
    const size_t bytes = sizeof(struct known_stack) + (count - first) * sizeof(struct slot);
    struct known_stack *known = count ? malloc(bytes) : NULL;
    if (known) {
        const uint64_t branch = walk->slots[first].at == end->at ? end->by_address : end->by_place;
        *known = (struct known_stack){*bucket_of(cache, branch), branch, key, first, count - first};
        memcpy(known->slots, walk->slots + first, known->count * sizeof *known->slots);
        *bucket_of(cache, branch) = known;
        cache->bytes += bytes;
    }
    free(walk);
    detour_end(detour);
    return key;
}

UNSANITIZED __attribute__((noinline)) uint64_t native_key(uint64_t epoch)
{
    struct stack_cache *cache = self.stacks;
    if (UNLIKELY(!cache || cache->epoch != epoch || cache->bytes > MOST_CACHED_BYTES) &&
        !(cache = renew_cache(epoch)))
        return 0;
    struct dead_end end = {.base = (const uint64_t *)__builtin_dwarf_cfa() - 1};
    end.by_place = site_mix(0, (uintptr_t)end.base);
    for (const struct known_stack *known = find(cache, end.by_place); known;) {
        const struct slot *slot = known->slots, *last = slot + known->count;
        while (slot < last && *slot->at == slot->address)
            slot++;
        if (slot == last)
            return known->key;
        end.at = slot->at;
        end.matched = known->first + (uint32_t)(slot - known->slots);
        end.by_place = site_mix(1, (uintptr_t)slot);
        end.by_address = site_mix(end.by_place, *slot->at);
        if (!(known = find(cache, end.by_address)))
            known = find(cache, end.by_place);
    }
    return learn(cache, &end);
}

struct search {
    uint64_t address;
    struct spool_location *location;
    bool is_ours;
    char path[PATH_MAX];
};

static int describe_in(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (!elf_loaded_segment(object, search->address - 1))
        return 0;
    search->is_ours = elf_is_ours(object);
    search->location->place = search->address - object->dlpi_addr;
    search->location->build_id_bytes =
        (uint8_t)elf_build_id(object, search->location->build_id, SPOOL_BUILD_ID_BYTES);
    if (!realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", search->path))
        snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* Leaves out our own frames. */
static bool add_location(struct spool_stack *stack, uint64_t address, uint64_t epoch)
{
    const uint64_t key = site_mix(site_mix(SPOOL_RECORD_LOCATION, epoch), address);
    uint32_t number = site_find(key);
    if (!number) {
        struct spool_location location = {.place = address};
        struct search search = {address, &location, .path = ""};
        dl_iterate_phdr(describe_in, &search);
        if (search.is_ours)
            return true;
        number = site_define(key, SPOOL_RECORD_LOCATION, &location.numbered,
                             offsetof(struct spool_location, text), search.path);
    }
    stack->locations[stack->native_count++] = number;
    return number;
}

bool native_add_frames(struct spool_stack *stack, uintptr_t *places, uint64_t epoch)
{
    struct walk *walk = unwind();
    bool ok = true;
    for (uint32_t i = 0; ok && walk && i < walk->count; i++) {
        places[stack->native_count] = (uintptr_t)walk->slots[i].at;
        ok = add_location(stack, walk->slots[i].address, epoch);
    }
    stack->is_cut = walk && walk->is_cut;
    free(walk);
    return ok;
}
