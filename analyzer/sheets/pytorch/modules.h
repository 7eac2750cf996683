/* The cells that say which nn.Module a call was made in. */
#ifndef RTL_SHEETS_PYTORCH_MODULES_H
#define RTL_SHEETS_PYTORCH_MODULES_H

#include "analysis/operators/value.h"
#include "analysis/tree/tree.h"
#include "model/table.h"

/* A name without each "_3" that tells instances apart, interned in the trace. */
rtl_str rtl_without_instance_numbers(struct rtl_trace *trace, const char *name);

/* The nearest module around a node, without its number; or "NA". */
rtl_str rtl_module_class(const struct rtl_tree *tree, rtl_node_id id);

/* Two cells: the modules around a node, outermost first, and the innermost; "root" for none. */
void rtl_add_module_path_cells(const struct rtl_tree *tree, rtl_node_id id,
                               struct rtl_table *table);

/* The next cell: `name` and then the modules around a node, outwards, as a Python list. */
void rtl_add_module_stack_cell(const struct rtl_tree *tree, rtl_node_id id, rtl_str name,
                               struct rtl_table *table);

#endif
