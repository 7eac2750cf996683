/* What the parts of the public interface share. */
#include "api/api.h"

struct rtl_error *rtl_api_error(void)
{
    static _Thread_local struct rtl_error last_error;
    return &last_error;
}

const char *rtl_last_error(void)
{
    return rtl_api_error()->message;
}

const char *rtl_version(void)
{
    return RTL_VERSION;
}

locale_t rtl_api_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void rtl_api_leave(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

void rtl_api_give(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, RTL_MIN(their_size, our_size));
}

bool rtl_api_take(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    memset(ours, 0, our_size);
    if (!theirs)
        return true;
    if (their_size < sizeof their_size)
        return rtl_fail(rtl_api_error(), "a struct's `size` is not set; set it to its sizeof");
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i])
            return rtl_fail(rtl_api_error(), "a struct sets a field that rtl %s does not know",
                            RTL_VERSION);
    memcpy(ours, theirs, RTL_MIN(their_size, our_size));
    return true;
}

void *rtl_api_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        rtl_error_set(rtl_api_error(), "out of memory");
    return memory;
}
