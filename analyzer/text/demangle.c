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
