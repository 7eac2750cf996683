/* What a kernel does, decided by its name. Used by the engine thread alone. */
#include "sim.h"

#include <ctype.h>
#include <hsa/hsa.h>
#include <stdlib.h>
#include <string.h>

#define BUILT_IN_RULES "sim_sleep=arg,sim_wait=wait,sim_hang=hang,sim_fault=fault"

enum { BUCKETS = 256 };

static struct kernel *known[BUCKETS];

static void set_action(struct kernel *kernel, const char *text, size_t length)
{
    static const char *const words[] = {[KERNEL_ARG] = "arg",
                                        [KERNEL_WAIT] = "wait",
                                        [KERNEL_HANG] = "hang",
                                        [KERNEL_FAULT] = "fault",
                                        [KERNEL_STRAY] = "stray"};
    for (kernel->action = KERNEL_ARG; kernel->action <= KERNEL_STRAY; kernel->action++)
        if (strlen(words[kernel->action]) == length && !memcmp(text, words[kernel->action], length))
            return;
    char *end;
    kernel->action = KERNEL_TIMED;
    if (strncmp(text, "hang@", strlen("hang@")) == 0) {
        kernel->hangs_at = strtoull(text + strlen("hang@"), NULL, 10);
        return;
    }
    kernel->base_ns = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || end != text + length)
        fatal("SIMGPU_KERNELS: '%.*s' is not a number, arg, wait, hang, fault or stray",
              (int)length, text);
}

static bool apply_first_match(struct kernel *kernel, const char *rules)
{
    while (rules && *rules) {
        size_t length = strcspn(rules, ","), pattern = strcspn(rules, "=");
        if (pattern >= length)
            fatal("SIMGPU_KERNELS: '%.*s' has no '='", (int)length, rules);
        if (memmem(kernel->name, strlen(kernel->name), rules, pattern)) {
            set_action(kernel, rules + pattern + 1, length - pattern - 1);
            return true;
        }
        rules += length + (rules[length] == ',');
    }
    return false;
}

static struct kernel *describe(uint64_t object)
{
    const char *symbol = symbol_at(object) ?: "-";
    size_t length = strlen(symbol);
    if (length > 3 && strcmp(symbol + length - 3, ".kd") == 0)
        length -= 3;
    struct kernel *kernel = calloc(1, sizeof *kernel + length + 1);
    if (!kernel)
        fatal("out of memory");
    snprintf(kernel->name, length + 1, "%s", symbol);
    kernel->object = object;
    kernel->base_ns = config()->kernel_ns;
    if (!apply_first_match(kernel, config()->kernel_rules))
        apply_first_match(kernel, BUILT_IN_RULES);
    return kernel;
}

const struct kernel *kernel_at(uint64_t object)
{
    struct kernel **bucket = &known[object / 64 % BUCKETS];
    for (struct kernel *kernel = *bucket; kernel; kernel = kernel->next)
        if (kernel->object == object)
            return kernel;
    struct kernel *kernel = describe(object);
    kernel->next = *bucket;
    return *bucket = kernel;
}

/* Old entries are never freed: a queue may be running one. */
void kernel_forget(void)
{
    memset(known, 0, sizeof known);
}

/* The count is of all kernels under such a rule. */
bool kernel_hangs_now(const struct kernel *kernel)
{
    static uint64_t launches;
    return kernel->hangs_at && ++launches >= kernel->hangs_at;
}

uint64_t kernel_first_argument(const hsa_kernel_dispatch_packet_t *packet)
{
    return *(const uint64_t *)memory_host_pointer((uint64_t)packet->kernarg_address);
}

bool kernel_released(const struct kernel *kernel, const hsa_kernel_dispatch_packet_t *packet)
{
    if (kernel->action != KERNEL_WAIT)
        return true;
    const uint32_t *flag = memory_host_pointer(kernel_first_argument(packet));
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE) != 0;
}

static uint64_t groups_along(uint64_t grid, uint64_t workgroup)
{
    return workgroup ? (grid + workgroup - 1) / workgroup : 1;
}

uint64_t kernel_workgroups(const hsa_kernel_dispatch_packet_t *packet)
{
    return groups_along(packet->grid_size_x, packet->workgroup_size_x) *
           groups_along(packet->grid_size_y, packet->workgroup_size_y) *
           groups_along(packet->grid_size_z, packet->workgroup_size_z);
}

uint64_t kernel_duration(const struct kernel *kernel, const hsa_kernel_dispatch_packet_t *packet)
{
    if (kernel->action == KERNEL_ARG)
        return clock_whole_ticks(kernel_first_argument(packet));
    return clock_whole_ticks(kernel->base_ns + config()->group_ns * kernel_workgroups(packet));
}
