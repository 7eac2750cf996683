/* The one spelling of a kernel's name that rtl shows. */
#include "text/demangle.h"

#include "base/array.h"
#include "spool/demangle.h"

static size_t size_without_suffix(const char *symbol, size_t size)
{
    static const char *const suffixes[] = {".kd", " [clone .kd]", " (.kd)"};
    for (size_t i = 0; i < RTL_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (size > length && memcmp(symbol + size - length, suffixes[i], length) == 0)
            return size - length;
    }
    return size;
}

char *rtl_plain_symbol(const char *symbol, size_t size)
{
    return strndup(symbol, size_without_suffix(symbol, size));
}

char *rtl_demangle(const char *symbol, size_t size)
{
    char *plain = rtl_plain_symbol(symbol, size);
    char *demangled = plain ? spool_demangle(plain) : NULL;
    if (!demangled)
        return plain;
    free(plain);
    return demangled;
}

static void drop_template_arguments(char *name)
{
    char *to = name;
    for (const char *at = name; *at;) {
        const char *end = at + 1;
        for (int depth = *at == '<'; depth && *end; end++)
            depth += (*end == '<') - (*end == '>');
        const bool is_long = end[-1] == '>' && end - at > (ptrdiff_t)strlen("<...>");
        end = is_long ? end : at + 1;
        to = is_long ? mempcpy(to, "<...>", strlen("<...>")) : (*to = *at, to + 1);
        at = end;
    }
    *to = '\0';
}

char *rtl_function_name(const char *symbol)
{
    enum { LONGEST_WHOLE = 100 };
    /* What follows is the compiler's or the linker's, as in "main.cold" or "clone@GLIBC_2.2.5". */
    char *plain = strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
    char *name = plain ? spool_demangle_with(plain, SPOOL_DEMANGLE_OPTIONS & ~DMGL_PARAMS) : NULL;
    if (!name)
        return plain;
    free(plain);
    if (strlen(name) > LONGEST_WHOLE)
        drop_template_arguments(name);
    return name;
}
