/*
 * Preloaded, does for a runtime what AMD's builds do themselves and Debian's leave out: it offers
 * the table to the real rocprofiler-register before any tool gets it.
 */
#include "api_table.h"
#include "first_tool.h"

typedef int offer_fn(const char *name, const void *inside, uint32_t version, struct table **tables,
                     uint64_t count, uint64_t *id);

bool OnLoad(struct table *root, uint64_t version, uint64_t failures, const char *const *failed)
{
    (void)version, (void)failures, (void)failed;
    uint64_t id = 0;
    if (!dlopen("librocprofiler-register.so.0", RTLD_NOW | RTLD_GLOBAL))
        abort();
    offer_fn *offer = dlsym(RTLD_DEFAULT, "rocprofiler_register_library_api_table");
    printf("register_status %d\n", offer("hsa", __builtin_return_address(0), 11800, &root, 1, &id));
    return true;
}
