/* The driver's table gpu_metrics. */
#include "targets.h"

#include "collector/sinks/monitor/chiplets.h"

void fuzz_chiplets(struct rtl_span bytes)
{
    double mean;
    for (unsigned count = 0; count <= 8; count++)
        for (enum chiplet_value which = 0; which < CHIPLET_VALUES; which++)
            chiplets_mean((const uint8_t *)bytes.data, bytes.size,
                          (struct partition){count / 2, count}, which, &mean);
}
