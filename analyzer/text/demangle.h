/* The one spelling of a kernel's name that rtl shows. */
#ifndef RTL_TEXT_DEMANGLE_H
#define RTL_TEXT_DEMANGLE_H

#include <stddef.h>

/*
 * Drops the descriptor suffix (".kd", " [clone .kd]", " (.kd)") and demangles what is left, if it
 * is a C++ symbol within the limits of spool/demangle.h. The caller frees the result; NULL when out
 * of memory.
 */
char *rtl_demangle(const char *symbol, size_t size);

/* For a frame of a stack: demangled, with no parameters, and long template arguments as "<...>". */
char *rtl_function_name(const char *symbol);

/* As rtl_demangle, but left mangled. */
char *rtl_plain_symbol(const char *symbol, size_t size);

#endif
