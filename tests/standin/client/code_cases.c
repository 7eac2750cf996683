/* Kernel names and descriptors. */
#include "client.h"

#include <string.h>

/* One address holds 100 kernels in turn, each unloaded as soon as it has run. */
static void reload(char **words)
{
    (void)words;
    start_runtime();
    hsa_queue_t *queue = create_queue(0, 64);
    uint64_t address = 0;
    for (unsigned i = 0; i < 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "jit_%u", i);
        hsa_executable_t code = load_code(0, &(struct kernel_source){name, .lds_bytes = 16 * i}, 1);
        uint64_t kernel = find_kernel(code, 0, name);
        require(!address || kernel == address, "the address is reused");
        address = kernel;
        launch(queue, kernel, 3);
        drain(queue);
        CHECK(CORE(hsa_executable_destroy)(code));
    }
}

static void run_each(const struct kernel_source *kernels, size_t count)
{
    start_runtime();
    hsa_queue_t *queue = create_queue(0, 64);
    hsa_executable_t code = load_code(0, kernels, count);
    for (size_t i = 0; i < count; i++) {
        union packet packet = kernel_packet(find_kernel(code, 0, kernels[i].name), NULL);
        packet.kernel.group_segment_size = kernels[i].lds_bytes + 512;
        packet.kernel.private_segment_size = kernels[i].scratch_bytes + 16;
        submit(queue, packet);
    }
    drain(queue);
}

static void names(char **words)
{
    (void)words;
    static char long_name[100000];
    memset(long_name, 'k', sizeof long_name - 1);
    const struct kernel_source kernels[] = {
        {.name = long_name},       {.name = "f"},
        {.name = "_Z4halfPDF16_"}, {.name = "_Z5brainPDF16b"},
        {.name = "_Znot_mangled"},
    };
    run_each(kernels, COUNT(kernels));
}

static void named(char **words)
{
    run_each(&(struct kernel_source){.name = words[0]}, 1);
}

/* The register fields are V = 47, S = 11 and A = 39, among bits that mean other things. */
static void registers(char **words)
{
    (void)words;
    enum { RSRC1 = 0xaf0000 | 11 << 6 | 47, RSRC3 = 0x10000 | 39, WAVE32 = 1 << 10 };
    const struct kernel_source kernels[] = {
        {"wave64", .lds_bytes = 4096, .scratch_bytes = 80, .rsrc1 = RSRC1, .rsrc3 = RSRC3},
        {"wave32", .rsrc1 = RSRC1, .rsrc3 = RSRC3, .properties = WAVE32},
    };
    run_each(kernels, COUNT(kernels));
}

const struct client_case code_cases[] = {
    {"reload", reload}, {"names", names}, {"named", named}, {"registers", registers}, {0},
};
