/*
 * Does what the runtime would, and never does here: it tells tools of scratch memory, and has the
 * finalizer's table. Preload it.
 */
#include "api_table.h"
#include "first_tool.h"

#include <stdbool.h>
#include <stdlib.h>

enum { ROOT_FINALIZER = 2, PROGRAM_DESTROY = 1, ROOT_TOOLS = 4, SLOTS = 6 };

struct scratch_event {
    uint32_t kind;
    const hsa_queue_t *queue;
    uint32_t flags;
    uint64_t dispatch, bytes, slots;
};

static struct table *tools, *finalizer;

static hsa_status_t destroy_program(uint64_t program)
{
    return program ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t finalizer_call(uint64_t program)
{
    return ((__typeof__(destroy_program) *)finalizer->slots[PROGRAM_DESTROY])(program);
}

/* An allocation, a free and a reclaim. */
void scratch_raise(const hsa_queue_t *queue, uint64_t bytes)
{
    for (uint32_t slot = 0; tools && slot < SLOTS; slot++)
        if (tools->slots[slot])
            ((hsa_status_t(*)(const struct scratch_event *))tools->slots[slot])(
                &(struct scratch_event){slot + 1, queue, 0, 1, bytes, 1});
}

bool OnLoad(struct table *root, uint64_t version, uint64_t failures, const char *const *failed)
{
    (void)version, (void)failures, (void)failed;
    if (root->major >= 3)
        tools = root->slots[ROOT_TOOLS];
    const uint32_t size = sizeof *finalizer + SLOTS * sizeof(void *);
    if (!(finalizer = root->slots[ROOT_FINALIZER] = calloc(1, size)))
        return false;
    *finalizer = (struct table){.major = root->major >= 3 ? 2 : 1, .size = size};
    finalizer->slots[PROGRAM_DESTROY] = destroy_program;
    return true;
}
