/*
 * Operators that serving frameworks do not record, made up from the kernels and Python
 * frames that give them away, so that those get a model of their own.
 */
#ifndef RTL_ANALYSIS_TREE_PSEUDO_H
#define RTL_ANALYSIS_TREE_PSEUDO_H

#include "analysis/tree/tree.h"

/* Adds them, and links the tree anew. Each takes the inputs of a real operator near it. */
bool rtl_tree_add_pseudo_operators(struct rtl_tree *tree, struct rtl_error *err);

#endif
