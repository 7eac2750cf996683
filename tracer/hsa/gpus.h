/* The GPUs that the runtime shows this process, and the clock of their times. */
#ifndef RTL_TRACER_GPUS_H
#define RTL_TRACER_GPUS_H

#include "hsa/table.h"

struct gpu {
    hsa_agent_t agent;
    int32_t index; /* in the machine, whatever this process can see */
    uint32_t driver_id;
    unsigned major;     /* of the architecture: 9 for gfx90a, 11 for gfx1100 */
    unsigned minor;     /* its last two digits, in hexadecimal: 0x0a, 0x42 */
    int32_t copy_queue; /* -1 until it has had a copy; under the harvest lock */
};

/* Leaves `value` as it is if the runtime does not know the attribute. */
static inline void gpu_ask(hsa_agent_t agent, int attribute, void *value)
{
    hsa.agent_get_info(agent, (hsa_agent_info_t)attribute, value);
}

/* Lists them, and writes each to the spool. */
void gpus_survey(void);

/* NULL for any other agent. Valid until the runtime shuts down. */
struct gpu *gpu_of(hsa_agent_t agent);
struct gpu *gpu_first(void); /* NULL if there is none */

/* Converts the runtime's times. False if they cannot be those of work launched at `launch_ns`. */
bool gpu_times(uint64_t start, uint64_t end, int64_t launch_ns, int64_t now_ns, int64_t *start_ns,
               int64_t *end_ns);

#endif
