/* Leaves the cause of a GPU's failure in the spool, for the collector's report. */
#ifndef RTL_TRACER_HSA_FAULT_H
#define RTL_TRACER_HSA_FAULT_H

#include "hsa/table.h"

/* Registers our handler of the runtime's system events. */
void fault_install(void);

/* Also saves the times of what has finished, as the runtime aborts next. */
void fault_of_queue(hsa_status_t status, const hsa_queue_t *queue);

#endif
