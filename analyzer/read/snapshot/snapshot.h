/* What the parts of the reader of PyTorch's memory snapshots share. */
#ifndef RTL_READ_SNAPSHOT_SNAPSHOT_H
#define RTL_READ_SNAPSHOT_SNAPSHOT_H

#include "model/trace.h"
#include "syntax/pickle.h"

/* The site of a block or an event, from its frames; 0 if it has none. */
uint32_t snapshot_site_of(struct rtl_trace *trace, const struct rtl_pickled *record);

#endif
