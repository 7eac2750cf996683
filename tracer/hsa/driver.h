/* The kernel driver's events on this process: pages that move, queues that are evicted. */
#ifndef RTL_TRACER_HSA_DRIVER_H
#define RTL_TRACER_HSA_DRIVER_H

#include <stdint.h>

/* Asks the driver for a GPU's events, until driver_close. */
void driver_watch(int32_t gpu, uint32_t driver_id);

/* Stores the events that have come. Under the harvest lock. */
void driver_poll(void);

void driver_close(void);

#endif
