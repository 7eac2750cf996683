/* One dense id for each distinct run of bytes. */
#include "base/strtab.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static uint64_t word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Two chains, so that the multiplications overlap: kernel names run to kilobytes. */
static uint32_t hash_of(const char *bytes, size_t size)
{
    uint64_t even = size, odd = 0;
    if (size < 8) {
        for (size_t i = 0; i < size; i++)
            odd = odd << 8 | (unsigned char)bytes[i];
    } else {
        size_t at = 0;
        for (; at + 16 < size; at += 16) {
            even = mix(even, word_at(bytes + at));
            odd = mix(odd, word_at(bytes + at + 8));
        }
        if (at + 8 < size)
            even = mix(even, word_at(bytes + at));
        odd = mix(odd, word_at(bytes + size - 8));
    }
    return (uint32_t)(mix(mix(0, even), odd) >> 16);
}

/* A slot has an id in the bits of the mask, and the hash in the rest, which spares most misses. */
static rtl_str slot_for(size_t id, uint32_t hash, size_t slot_count)
{
    return (rtl_str)(id | (hash & ~(slot_count - 1)));
}

/* The slot that holds these bytes, or the free one where they belong. */
static rtl_str *probe(const struct rtl_strtab *tab, const void *bytes, size_t size, uint32_t hash)
{
    size_t mask = tab->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        if (!tab->slots[at])
            return &tab->slots[at];
        if ((tab->slots[at] ^ hash) & ~mask)
            continue;
        const struct rtl_strtab_entry *entry = &tab->entries.items[(tab->slots[at] & mask) - 1];
        if (entry->hash == hash && entry->size == size && memcmp(entry->text, bytes, size) == 0)
            return &tab->slots[at];
    }
}

static bool grow_slots(struct rtl_strtab *tab)
{
    size_t count = tab->slot_count ? tab->slot_count * 2 : FIRST_SLOT_COUNT;
    rtl_str *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < tab->entries.count; i++) {
        size_t at = tab->entries.items[i].hash & (count - 1);
        while (slots[at])
            at = (at + 1) & (count - 1);
        slots[at] = slot_for(i + 1, tab->entries.items[i].hash, count);
    }
    free(tab->slots);
    tab->slots = slots;
    tab->slot_count = count;
    return true;
}

bool rtl_strtab_intern(struct rtl_strtab *tab, const void *bytes, size_t size, rtl_str *id)
{
    *id = 0;
    if (!size)
        return true;
    if (size > UINT32_MAX || tab->entries.count >= UINT32_MAX - 1)
        return false;
    if (tab->entries.count * 2 >= tab->slot_count && !grow_slots(tab))
        return false;
    uint32_t hash = hash_of(bytes, size);
    rtl_str *slot = probe(tab, bytes, size, hash);
    if (!*slot) {
        struct rtl_strtab_entry entry = {rtl_arena_copy(&tab->arena, bytes, size), (uint32_t)size,
                                         hash};
        if (!entry.text || !RTL_PUSH(&tab->entries, entry))
            return false;
        *slot = slot_for(tab->entries.count, hash, tab->slot_count);
    }
    *id = *slot & (rtl_str)(tab->slot_count - 1);
    return true;
}

rtl_str rtl_strtab_find(const struct rtl_strtab *tab, const void *bytes, size_t size)
{
    return size && tab->slot_count
               ? *probe(tab, bytes, size, hash_of(bytes, size)) & (rtl_str)(tab->slot_count - 1)
               : 0;
}

void rtl_strtab_free(struct rtl_strtab *tab)
{
    free(tab->entries.items);
    free(tab->slots);
    rtl_arena_free(&tab->arena);
    *tab = (struct rtl_strtab){0};
}
