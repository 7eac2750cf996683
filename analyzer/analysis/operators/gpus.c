/* The built-in GPUs' dense peak rates. docs/operators.md gives the source of each. */
#include "analysis/operators/peaks.h"
#include "base/array.h"

#include <fnmatch.h>
#include <stdio.h>

/* In the order of enum rtl_precision: fp64, fp32, tf32, fp16, bf16, fp8, fp6, fp4, int8. */
struct rates {
    double matrix[RTL_PRECISIONS];
    double vector_fp64, vector_fp32;
    bool partitions; /* it can appear as several GPUs, each with a share of the units */
};

/* Operations in one clock of one compute unit. */
static const struct rates cdna1 = {{64, 256, 0, 1024, 512, 0, 0, 0, 1024}, 64, 128, false};
static const struct rates cdna2 = {{256, 256, 0, 1024, 1024, 0, 0, 0, 1024}, 128, 256, false};
static const struct rates cdna3 = {{256, 256, 1024, 2048, 2048, 4096, 0, 0, 4096}, 128, 256, true};
static const struct rates cdna4 = {
    {128, 256, 0, 4096, 4096, 8192, 16384, 16384, 8192}, 128, 256, true};
static const struct rates rdna3 = {{0, 256, 0, 512, 512, 0, 0, 0, 512}, 0, 256, false};
static const struct rates rdna4 = {{0, 256, 0, 1024, 1024, 2048, 0, 0, 2048}, 0, 256, false};

/* TFLOP/s of the whole GPU. */
static const struct rates a100 = {{19.5, 19.5, 156, 312, 312, 0, 0, 0, 624}, 9.7, 19.5, false};
static const struct rates h100_pcie = {{51, 51, 378, 756, 756, 1513, 0, 0, 1513}, 25.6, 51, false};
static const struct rates h100 = {{67, 67, 494.5, 989, 989, 1979, 0, 0, 1979}, 34, 67, false};
static const struct rates b200 = {
    {40, 80, 1125, 2250, 2250, 4500, 4500, 9000, 4500}, 40, 80, false};

/* The first that fits is taken. An MI250 or MI250X is two GPUs, and its row is for one. */
static const struct part {
    const char *name, *pattern, *architecture;
    const struct rates *rates;
    uint32_t units, megahertz; /* no clock: the rates are for the whole */
    double memory_gbps;
} parts[] = {
    {"MI100", "*MI100*", "gfx908", &cdna1, 120, 1502, 1228},
    {"MI210", "*MI210*", "gfx90a", &cdna2, 104, 1700, 1638},
    {"MI250X", "*MI250X*", "gfx90a", &cdna2, 110, 1700, 1638},
    {"MI250", "*MI250*", "gfx90a", &cdna2, 104, 1700, 1638},
    {"MI300A", "*MI300A*", "gfx942", &cdna3, 228, 2100, 5300},
    {"MI300X", "*MI300X*", "gfx942", &cdna3, 304, 2100, 5300},
    {"MI325X", "*MI325*", "gfx942", &cdna3, 304, 2100, 6000},
    {"MI355X", "*MI355*", "gfx950", &cdna4, 256, 2400, 8000},
    {"MI350X", "*MI350X*", "gfx950", &cdna4, 256, 2200, 8000},
    {"RX 7800 XT", "*7800 XT", "gfx1101", &rdna3, 60, 2430, 624},
    {"RX 7900 XT", "*7900 XT", "gfx1100", &rdna3, 84, 2390, 800},
    {"RX 7900 XTX", "*7900 XTX", "gfx1100", &rdna3, 96, 2500, 960},
    {"PRO W7900", "*W7900*", "gfx1100", &rdna3, 96, 2500, 864},
    {"RX 9060 XT", "*9060 XT", "gfx1200", &rdna4, 32, 3130, 320},
    {"RX 9070", "*RX 9070", "gfx1201", &rdna4, 56, 2520, 640},
    {"RX 9070 XT", "*9070 XT", "gfx1201", &rdna4, 64, 2970, 640},
    {"AI PRO R9700", "*R9700*", "gfx1201", &rdna4, 64, 2920, 640},
    {"A100 80GB PCIe", "*A100[ -]80GB[ -]PCIe", NULL, &a100, 108, 0, 1935},
    {"A100 80GB", "*A100[ -]*80GB", NULL, &a100, 108, 0, 2039},
    {"A100", "*A100[ -]*", NULL, &a100, 108, 0, 1555},
    {"H100 PCIe", "*H100 PCIe", NULL, &h100_pcie, 114, 0, 2000},
    {"H100", "*H100*HBM3", NULL, &h100, 132, 0, 3350},
    {"H200", "* H200", NULL, &h100, 132, 0, 4800},
    {"B200", "* B200", NULL, &b200, 148, 0, 8000},
};

static void describe(const struct part *part, uint32_t units, struct rtl_peaks *peaks)
{
    const struct rates *rates = part->rates;
    bool partition = rates->partitions && units && units < part->units;
    double share = partition ? (double)units / part->units : 1;
    double scale = share * (part->megahertz ? 1e-6 * part->units * part->megahertz : 1);
    *peaks = (struct rtl_peaks){.from_datasheet = true,
                                .memory_gbps = share * part->memory_gbps,
                                .compute_units = partition ? units : part->units,
                                .architecture = part->architecture};
    if (partition)
        snprintf(peaks->name, sizeof peaks->name, "%s (%u of %u compute units)", part->name, units,
                 part->units);
    else
        snprintf(peaks->name, sizeof peaks->name, "%s", part->name);
    for (size_t i = 0; i < RTL_PRECISIONS; i++) {
        peaks->tflops[RTL_UNIT_MATRIX][i] = scale * rates->matrix[i];
        /* Kernels widen narrower numbers to 32 bits before they compute. */
        peaks->tflops[RTL_UNIT_VECTOR][i] =
            scale * (i == RTL_FP64 ? rates->vector_fp64 : rates->vector_fp32);
    }
}

static const struct part *part_of_product(const char *product)
{
    for (size_t i = 0; i < RTL_COUNT(parts); i++)
        if (strcasecmp(parts[i].name, product) == 0)
            return &parts[i];
    for (size_t i = 0; i < RTL_COUNT(parts); i++)
        if (fnmatch(parts[i].pattern, product, FNM_CASEFOLD) == 0)
            return &parts[i];
    return NULL;
}

/* Drivers that do not know a part give it no name, or one such as "AMD Radeon Graphics". */
static bool names_no_part(const char *product)
{
    return !strpbrk(product, "0123456789") || strstr(product, "gfx") == product;
}

static bool fits(const struct part *part, const char *architecture, uint32_t units)
{
    if (!part->architecture || part->units != units)
        return false;
    /* Without it, only the counts of Instinct parts tell a GPU. It may have ":xnack-" added. */
    size_t size = strcspn(architecture, ":");
    return size ? rtl_span_is((struct rtl_span){architecture, size}, part->architecture)
                : strncmp(part->name, "MI", 2) == 0;
}

bool rtl_peaks_of_gpu(const char *product, const char *architecture, uint32_t compute_units,
                      struct rtl_peaks *peaks)
{
    const struct part *part = part_of_product(product);
    /* One name serves both of these, and a MIG slice has the name of its whole GPU. */
    if (part && strcmp(part->name, "MI250X") == 0 && compute_units == 104)
        part = part_of_product("MI250");
    if (strstr(product, " MIG "))
        return false;
    bool by_facts = !part && names_no_part(product), guessed = false;
    for (size_t i = 0; by_facts && i < RTL_COUNT(parts); i++) {
        if (!fits(&parts[i], architecture, compute_units))
            continue;
        guessed = part != NULL;
        part = part ? part : &parts[i];
    }
    if (part) {
        describe(part, compute_units, peaks);
        peaks->guessed = guessed;
    }
    return part != NULL;
}

bool rtl_peaks_named(const char *name, struct rtl_peaks *peaks)
{
    for (size_t i = 0; i < RTL_COUNT(parts); i++) {
        if (strcasecmp(parts[i].name, name) == 0) {
            describe(&parts[i], 0, peaks);
            return true;
        }
    }
    return false;
}

const char *rtl_peaks_name(size_t index)
{
    return index < RTL_COUNT(parts) ? parts[index].name : NULL;
}
