/* The PM4 commands with which ROCr fetches PC samples. They touch nothing but memory. */
#include "sim.h"

#include <string.h>

enum { ATOMIC_MEM = 0x1e, PRED_EXEC = 0x23, WRITE_DATA = 0x37, WAIT_REG_MEM = 0x3c };
enum { INDIRECT_BUFFER = 0x3f, COPY_DATA = 0x40, DMA_DATA = 0x50 };

static unsigned opcode_of(const uint32_t *command)
{
    return *command >> 8 & 0xff;
}

static uint64_t pair_at(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static void *address_at(const uint32_t *words)
{
    return memory_host_pointer(pair_at(words));
}

bool pm4_run_on_memory(const uint32_t packet[16])
{
    if (opcode_of(packet + 1) != INDIRECT_BUFFER)
        return false;
    const uint32_t *at = address_at(packet + 2), *end = at + (packet[4] & 0xfffff);
    at += opcode_of(at) == PRED_EXEC ? 2 : 0;
    if (opcode_of(at) != ATOMIC_MEM && opcode_of(at) != WAIT_REG_MEM)
        return false;
    for (uint64_t swapped = 0; at < end; at += (*at >> 16 & 0x3fff) + 2)
        switch (opcode_of(at)) {
        case ATOMIC_MEM:
            swapped = __atomic_exchange_n((uint64_t *)address_at(at + 2), pair_at(at + 4),
                                          __ATOMIC_SEQ_CST);
            break;
        case COPY_DATA:
            *(uint64_t *)address_at(at + 4) = swapped;
            break;
        case WAIT_REG_MEM: /* samples are written at once, so a wait would never end */
            if (*(uint32_t *)address_at(at + 2) != at[4])
                fatal("PM4: a wait for %u samples that will not come", at[4]);
            break;
        case DMA_DATA:
            memcpy(address_at(at + 4), address_at(at + 2), at[6] & 0x3ffffff);
            break;
        case WRITE_DATA:
            *(uint32_t *)address_at(at + 2) = at[4];
            break;
        default:
            fatal("PM4: unknown opcode 0x%x", opcode_of(at));
        }
    return true;
}
