/*
 * Keeps the runtime's event thread asleep. That thread tells the driver how often it
 * has seen each event set, but from 6.4 keeps those ages by place in a list that shifts. With a
 * proxy's doorbell in the list, each wait returns at once for the rest of the run. We keep the
 * doorbells' ages.
 */
#ifndef RTL_TRACER_EVENT_AGES_H
#define RTL_TRACER_EVENT_AGES_H

#include "hsa/table.h"

/* `inside` is any address in the runtime. */
void event_ages_install(const void *inside);

/* For a proxy queue, from its creation until it is destroyed. */
void event_ages_keep(const hsa_queue_t *proxy);
void event_ages_forget(const hsa_queue_t *proxy);

#endif
