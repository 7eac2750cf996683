/* What may be recorded, and its names in RTL_TRACE. */
#ifndef RTL_SPOOL_DOMAINS_H
#define RTL_SPOOL_DOMAINS_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum spool_domain {
    SPOOL_HIP_RUNTIME = 1 << 0,
    SPOOL_HIP_COMPILER = 1 << 1,
    SPOOL_MEMORY_COPY = 1 << 2,
    SPOOL_HSA_CORE = 1 << 3,
    SPOOL_HSA_AMD = 1 << 4,
    SPOOL_HSA_IMAGE = 1 << 5,
    SPOOL_HSA_FINALIZER = 1 << 6,
    SPOOL_RCCL = 1 << 7,
    SPOOL_ROCDECODE = 1 << 8,
    SPOOL_ALLOCATION = 1 << 9,
    SPOOL_SCRATCH = 1 << 10,
    SPOOL_KFD_MIGRATION = 1 << 11,
    SPOOL_KFD_MAPPING = 1 << 12,
    SPOOL_KFD_QUEUE = 1 << 13,
    SPOOL_KFD_DROPPED = 1 << 14,
    SPOOL_NO_KERNELS = 1 << 15, /* these two are recorded unless a bit says otherwise */
    SPOOL_NO_MARKERS = 1 << 16,
    SPOOL_ROCJPEG = 1 << 17,
    SPOOL_HIP_WORK = 1 << 18,       /* only the calls that launch, copy, record or wait */
    SPOOL_RCCL_WORK = 1 << 19,      /* only those that communicate, or make a communicator */
    SPOOL_NO_MEMORY_COPY = 1 << 20, /* these three take away what a mode adds */
    SPOOL_NO_HIP_WORK = 1 << 21,
    SPOOL_NO_RCCL_WORK = 1 << 22,
    SPOOL_SHAPES = 1 << 23, /* of the math libraries' calls */
    SPOOL_PYTHON_STACKS = 1 << 24,
    SPOOL_NATIVE_STACKS = 1 << 25,

    SPOOL_STACKS = SPOOL_PYTHON_STACKS | SPOOL_NATIVE_STACKS,
    SPOOL_HIP = SPOOL_HIP_RUNTIME | SPOOL_HIP_COMPILER,
    SPOOL_HSA = SPOOL_HSA_CORE | SPOOL_HSA_AMD | SPOOL_HSA_IMAGE | SPOOL_HSA_FINALIZER,
    SPOOL_KFD = SPOOL_KFD_MIGRATION | SPOOL_KFD_MAPPING | SPOOL_KFD_QUEUE | SPOOL_KFD_DROPPED,
};

#define SPOOL_DOMAIN_CHOICES                                                                    \
    "hip, hsa, rccl, rocdecode, rocjpeg, memory_copy, memory_allocation, scratch_memory, kfd, " \
    "shapes, stacks and their parts"

struct spool_domain_name {
    const char *name;
    unsigned bits;
};

/* A whole comes before its parts. The last has no name. */
static inline const struct spool_domain_name *spool_domain_names(void)
{
    static const struct spool_domain_name names[] = {
        {"hip", SPOOL_HIP},
        {"hip_runtime", SPOOL_HIP_RUNTIME},
        {"hip_compiler", SPOOL_HIP_COMPILER},
        {"hip_work", SPOOL_HIP_WORK},
        {"hsa", SPOOL_HSA},
        {"hsa_core", SPOOL_HSA_CORE},
        {"hsa_amd", SPOOL_HSA_AMD},
        {"hsa_image", SPOOL_HSA_IMAGE},
        {"hsa_finalizer", SPOOL_HSA_FINALIZER},
        {"rccl", SPOOL_RCCL},
        {"rccl_work", SPOOL_RCCL_WORK},
        {"rocdecode", SPOOL_ROCDECODE},
        {"rocjpeg", SPOOL_ROCJPEG},
        {"memory_copy", SPOOL_MEMORY_COPY},
        {"memory_allocation", SPOOL_ALLOCATION},
        {"scratch_memory", SPOOL_SCRATCH},
        {"kfd", SPOOL_KFD},
        {"kfd_page_migration", SPOOL_KFD_MIGRATION},
        {"kfd_page_mapping", SPOOL_KFD_MAPPING},
        {"kfd_queue", SPOOL_KFD_QUEUE},
        {"kfd_dropped_events", SPOOL_KFD_DROPPED},
        {"shapes", SPOOL_SHAPES},
        {"stacks", SPOOL_STACKS},
        {"python_stacks", SPOOL_PYTHON_STACKS},
        {"native_stacks", SPOOL_NATIVE_STACKS},
        {"no_kernels", SPOOL_NO_KERNELS},
        {"no_markers", SPOOL_NO_MARKERS},
        {"no_memory_copy", SPOOL_NO_MEMORY_COPY},
        {"no_hip_work", SPOOL_NO_HIP_WORK},
        {"no_rccl_work", SPOOL_NO_RCCL_WORK},
        {NULL, 0},
    };
    return names;
}

/* Adds the domains of a list such as "hip,memory_copy". False if some word was not one. */
static inline bool spool_parse_domains(const char *text, unsigned *domains)
{
    bool all_known = true;
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        const struct spool_domain_name *known = spool_domain_names();
        length = strcspn(text, ", ");
        while (known->name &&
               !(strlen(known->name) == length && strncasecmp(text, known->name, length) == 0))
            known++;
        *domains |= known->bits;
        all_known = all_known && known->bits;
    }
    return all_known;
}

enum { SPOOL_DOMAIN_LIST_BYTES = 400 };

static inline void spool_list_domains(unsigned domains, char list[SPOOL_DOMAIN_LIST_BYTES])
{
    char *end = list;
    *end = '\0';
    for (const struct spool_domain_name *each = spool_domain_names(); each->name; each++)
        if ((domains & each->bits) == each->bits) {
            end = stpcpy(stpcpy(end, end > list ? "," : ""), each->name);
            domains &= ~each->bits;
        }
}

#endif
