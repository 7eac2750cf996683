/* A folder of the traces that were recorded while a server captured its graphs. */
#ifndef RTL_INPUTS_CAPTURES_H
#define RTL_INPUTS_CAPTURES_H

#include "analysis/tree/tree.h"
#include "model/table.h"

/* Restores each graph launch's operators, and remarks on those that no capture fits. */
bool rtl_restore_graphs(struct rtl_tree *tree, const char *folder, struct rtl_book *book,
                        struct rtl_error *err);

#endif
