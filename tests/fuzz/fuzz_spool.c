/* One block of a spool, which a traced program may have overwritten with anything. */
#include "targets.h"

#include "collector/sinks/database/store.h"
#include "collector/sinks/live/view.h"

#include <stdlib.h>

void fuzz_spool(struct rtl_span bytes)
{
    struct spool_block *block = aligned_alloc(64, sizeof *block);
    struct store store = {.renames = true};
    struct rtl_error err;
    if (!block || !store_open(&store, ":memory:", &err))
        abort();
    memcpy(memset(block, 0, sizeof *block), bytes.data, RTL_MIN(bytes.size, sizeof *block));
    store.naming = block->serial % 3;
    store.from_ns = block->first_packet % 2 ? decoder_count(block).latest_ns / 2 : 0;
    free(view_range_in(block, block->first_id + block->serial));
    if (block->kind == SPOOL_BLOCK_DEFINITIONS)
        store_definitions(&store, block, 0);
    else
        store_block(&store, block);
    store_finish(&store);
    /* Nothing in one block may cost the whole trace. */
    if (!store_commit(&store, &err)) {
        fprintf(stderr, "the commit failed: %s\n", err.message);
        abort();
    }
    store_close(&store);
    free(block);
}
