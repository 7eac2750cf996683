/* libiberty's demangler within limits, so that the tracer and rtl spell a name alike. */
#ifndef RTL_SPOOL_DEMANGLE_H
#define RTL_SPOOL_DEMANGLE_H

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The demangler takes some 70 bytes of stack for each byte of a symbol. */
#define SPOOL_LONGEST_SYMBOL ((size_t)16 << 10)
/* Substitutions can double a name's length with every few bytes of its symbol. */
#define SPOOL_MOST_GROWTH ((size_t)256)
#define SPOOL_LONGEST_NAME ((size_t)1 << 20)
/* With its recursion limit on, the demangler refuses every symbol over 1,024 bytes. */
#define SPOOL_DEMANGLE_OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT)

struct spool_name {
    char *text;
    size_t size, most;
    int options;
    jmp_buf too_long; /* the demangler holds no memory, so it may be left at any point */
};

static inline void spool_add_to_name(const char *part, size_t size, void *context)
{
    struct spool_name *name = context;
    if (size > name->most - name->size)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->size, part, size);
    name->size += size;
}

static inline bool spool_print_name(const char *symbol, struct spool_name *name)
{
    if (setjmp(name->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, name->options, spool_add_to_name, name);
}

struct spool_name_tree {
    uintptr_t first, size; /* of the block that holds all nodes */
    size_t visits_left;
};

static inline bool spool_tree_is_small(struct spool_name_tree *tree,
                                       const struct demangle_component *node)
{
    if ((uintptr_t)node - tree->first >= tree->size)
        return true;
    if (!tree->visits_left--)
        return false;
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return true;
    default:
        return spool_tree_is_small(tree, node->u.s_binary.left) &&
               spool_tree_is_small(tree, node->u.s_binary.right);
    }
}

/* The demangler searches a pack's pattern in full before it prints any of it. */
static inline bool spool_packs_are_small(const char *symbol, size_t size, size_t most)
{
    if (!strstr(symbol, "Dp") && !strstr(symbol, "sp") && !strstr(symbol, "sZ"))
        return true;
    void *nodes = NULL;
    const struct demangle_component *root =
        cplus_demangle_v3_components(symbol, SPOOL_DEMANGLE_OPTIONS, &nodes);
    struct spool_name_tree tree = {(uintptr_t)nodes, 2 * size * sizeof *root, most};
    const bool is_small = !root || spool_tree_is_small(&tree, root);
    if (root)
        free(nodes);
    return is_small;
}

/* The caller frees it. NULL if it is no C++ symbol or is past a limit, or when out of memory. */
static inline char *spool_demangle_with(const char *symbol, int options)
{
    const size_t size = strlen(symbol);
    if (strncmp(symbol, "_Z", 2) != 0 || size > SPOOL_LONGEST_SYMBOL)
        return NULL;
    struct spool_name name = {.most = size * SPOOL_MOST_GROWTH, .options = options};
    name.most = name.most < SPOOL_LONGEST_NAME ? name.most : SPOOL_LONGEST_NAME;
    name.text = spool_packs_are_small(symbol, size, name.most) ? malloc(name.most) : NULL;
    char *demangled =
        name.text && spool_print_name(symbol, &name) ? strndup(name.text, name.size) : NULL;
    free(name.text);
    return demangled;
}

static inline char *spool_demangle(const char *symbol)
{
    return spool_demangle_with(symbol, SPOOL_DEMANGLE_OPTIONS);
}

#endif
