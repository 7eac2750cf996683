/* Gives each RCCL communicator a number that is the same on all of its ranks. */
#include "api/communicators.h"

#include "api/plans.h"
#include "core/handle_map.h"
#include "spool/signature.h"

enum { UNIQUE_ID_WORDS = 16 };

struct communicator {
    struct handle_node node;
    _Atomic uint64_t number, splits;
    _Atomic int32_t size, rank; /* a size of 0 has yet to be asked for */
};

static struct handle_map communicators;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static struct communicator *communicator_at(uint64_t handle)
{
    return handle ? handle_map_get(&communicators, handle, sizeof(struct communicator)) : NULL;
}

static void begin(uint64_t handle, uint64_t number, int32_t size, int32_t rank)
{
    struct communicator *communicator = communicator_at(handle);
    if (!communicator)
        return;
    communicator->number = number;
    communicator->splits = 0;
    communicator->size = size;
    communicator->rank = rank;
}

static int32_t ask(unsigned row, uint64_t handle)
{
    const struct call_plan *plan = call_plan_of(row);
    int answer = 0;
    return plan && ((int (*)(uint64_t, int *))plan->real)(handle, &answer) == 0 ? answer : 0;
}

/* RCCL is asked only now: a communicator that does not block is not ready when it is made. */
void communicator_describe(uint64_t handle, uint64_t words[3])
{
    struct communicator *communicator = communicator_at(handle);
    if (communicator && !communicator->size) {
        communicator->rank = ask(CALL_ROW_ncclCommUserRank, handle);
        communicator->size = ask(CALL_ROW_ncclCommCount, handle);
    }
    words[0] = communicator ? communicator->number : 0;
    words[1] = communicator ? (uint64_t)communicator->size : 0;
    words[2] = communicator ? (uint64_t)communicator->rank : 0;
}

static uint64_t number_for_id(const void *unique_id)
{
    uint64_t number = 1, words[UNIQUE_ID_WORDS];
    memcpy(words, unique_id, sizeof words);
    for (unsigned i = 0; i < UNIQUE_ID_WORDS; i++)
        number = mix(number, words[i]);
    return number;
}

/* Every rank of the parent takes part in each split, so all count them alike. */
static void split(uint64_t parent_handle, uint32_t color, const uint64_t *made)
{
    struct communicator *parent = communicator_at(parent_handle);
    if (!parent)
        return;
    const uint64_t number = mix(mix(parent->number, ++parent->splits), color);
    if (made)
        begin(*made, parent->number ? number : 0, 0, 0);
}

/* Only the ranks that stay take part, and each may list the others in any order. */
static void shrink(uint64_t parent_handle, const int *excluded, int count, const uint64_t *made)
{
    const struct communicator *parent = communicator_at(parent_handle);
    uint64_t gone = 0;
    for (int i = 0; i < count; i++)
        gone += mix(1, (uint64_t)excluded[i]);
    begin(*made, parent && parent->number ? mix(parent->number, gone) : 0, 0, 0);
}

void communicators_follow(const struct call_frame *frame)
{
    const uint64_t *registers = frame->registers, *made = (const uint64_t *)registers[0];
    uint64_t number;
    switch (frame->plan->row) {
    case CALL_ROW_ncclCommInitRank:
    case CALL_ROW_ncclCommInitRankConfig:
        begin(*made, number_for_id(frame->stack), (int32_t)registers[1], (int32_t)registers[2]);
        break;
    case CALL_ROW_ncclCommInitRankScalable:
        begin(*made, number_for_id((const void *)registers[4]), (int32_t)registers[1],
              (int32_t)registers[2]);
        break;
    case CALL_ROW_ncclCommShrink:
        shrink(registers[0], (const int *)registers[1], (int)registers[2],
               (const uint64_t *)registers[3]);
        break;
    case CALL_ROW_ncclCommGrow: /* its old and new ranks have no argument in common */
        begin(*(const uint64_t *)registers[4], 0, 0, 0);
        break;
    case CALL_ROW_ncclCommInitAll:
        number = mix((uint64_t)getpid(), (uint64_t)spool_now());
        for (int32_t rank = 0; rank < (int32_t)registers[1]; rank++)
            begin(made[rank], number, (int32_t)registers[1], rank);
        break;
    case CALL_ROW_ncclCommSplit:
        split(registers[0], (uint32_t)registers[1], (const uint64_t *)registers[3]);
        break;
    case CALL_ROW_ncclCommDestroy:
    case CALL_ROW_ncclCommAbort:
        begin(registers[0], 0, 0, 0);
    }
}
