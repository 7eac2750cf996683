/* event ages: keeps the runtime's event thread asleep. */
#include "hsa/event_ages.h"

#include "core/elf.h"

#include <stdatomic.h>
#include <sys/ioctl.h>

struct awaited_event {
    uint64_t age; /* 0 if the caller keeps none */
    uint64_t details[4];
    uint32_t id, padding;
};

struct wait_request {
    struct awaited_event *events;
    uint32_t count, for_all, timeout_ms, result;
};
#define WAIT_EVENTS _IOWR('K', 0x0c, struct wait_request)

enum { SIGNAL_EVENTS = 4096, FIRST_AGE = 1 };

static _Atomic uint64_t ages[SIGNAL_EVENTS]; /* 0 for an event that is no doorbell's */
static int (*real_ioctl)(int, unsigned long, ...);

static uint64_t kept_age(const struct awaited_event *event)
{
    return event->age && event->id < SIGNAL_EVENTS ? ages[event->id] : 0;
}

/* Only the event thread waits for a doorbell among other events. */
static int ioctl_with_true_ages(int fd, unsigned long request, void *argument)
{
    const struct wait_request *wait = argument;
    if (request != WAIT_EVENTS || wait->count < 2)
        return real_ioctl(fd, request, argument);
    struct awaited_event *const end = wait->events + wait->count;
    for (struct awaited_event *event = wait->events; event < end; event++) {
        const uint64_t age = kept_age(event);
        event->age = age ? age : event->age;
    }
    const int status = real_ioctl(fd, request, argument);
    for (const struct awaited_event *event = wait->events; event < end; event++) {
        uint64_t age = kept_age(event);
        if (age)
            atomic_compare_exchange_strong(&ages[event->id], &age, event->age);
    }
    return status;
}

void event_ages_install(const void *inside)
{
    if (proxy_faults.mixes_up_ages)
        elf_wrap_calls(inside, "ioctl", (void *)ioctl_with_true_ages, (void **)&real_ioctl);
}

static void set_age(const hsa_queue_t *proxy, uint64_t age)
{
    const amd_signal_t *doorbell = signal_of(proxy->doorbell_signal);
    if (doorbell->event_mailbox_ptr && doorbell->event_id < SIGNAL_EVENTS)
        ages[doorbell->event_id] = age;
}

void event_ages_keep(const hsa_queue_t *proxy)
{
    set_age(proxy, FIRST_AGE);
}

void event_ages_forget(const hsa_queue_t *proxy)
{
    set_age(proxy, 0);
}
