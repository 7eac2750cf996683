/* How many of a kernel's waves fit on a compute unit at once, and what keeps more from it. */
#include "analysis/counters/occupancy.h"

#include "base/span.h"

#include <math.h>

enum { SIMDS = 4, LANES = 64, SCALAR_REGISTERS = 800, SCALAR_UNIT = 16, BARRIERS = 16 };

/* Registers are of one SIMD. Each resource is given out in whole units. */
static const struct resources {
    const char *architecture;
    int64_t waves, registers, register_unit, lds, lds_unit;
    bool has_one_file; /* for ordinary and accumulation registers */
} gpus[] = {
    {"gfx906", 10, 256, 4, 64 << 10, 512, false}, {"gfx908", 10, 256, 4, 64 << 10, 512, false},
    {"gfx90a", 8, 512, 8, 64 << 10, 512, true},   {"gfx942", 8, 512, 8, 64 << 10, 512, true},
    {"gfx950", 8, 512, 8, 160 << 10, 1280, true},
};

static int64_t how_many(int64_t all, int64_t each, int64_t unit)
{
    return each ? all / ((each + unit - 1) / unit * unit) : INT32_MAX;
}

bool rtl_occupancy_of(const char *architecture, const struct rtl_shape *shape,
                      struct rtl_occupancy *occupancy)
{
    const struct rtl_span name = {architecture, strcspn(architecture, ":")};
    const struct resources *gpu = gpus;
    while (gpu < gpus + RTL_COUNT(gpus) && !rtl_span_is(name, gpu->architecture))
        gpu++;
    const double items = (double)shape->workgroup[0] * RTL_MAX(shape->workgroup[1], 1U) *
                         RTL_MAX(shape->workgroup[2], 1U);
    if (gpu == gpus + RTL_COUNT(gpus) || items < 1 || items > SIMDS * LANES * (double)gpu->waves)
        return false;
    const int64_t waves = ((int64_t)items + LANES - 1) / LANES,
                  registers = gpu->has_one_file ? (int64_t)shape->vgpr + shape->agpr
                                                : RTL_MAX(shape->vgpr, shape->agpr);
    /* On a tie the first is named, as easing a later one alone would gain nothing. */
    const struct {
        const char *name;
        int64_t workgroups;
    } limits[] = {
        {"workgroup size", RTL_MIN(SIMDS * gpu->waves / waves, waves > 1 ? BARRIERS : INT32_MAX)},
        {"vector registers",
         SIMDS * how_many(gpu->registers, registers, gpu->register_unit) / waves},
        {"LDS", how_many(gpu->lds, shape->lds, gpu->lds_unit)},
        {"scalar registers", SIMDS * how_many(SCALAR_REGISTERS, shape->sgpr, SCALAR_UNIT) / waves},
    };
    size_t least = 0;
    for (size_t i = 1; i < RTL_COUNT(limits); i++)
        least = limits[i].workgroups < limits[least].workgroups ? i : least;
    /* It ran, so one fitted. */
    const int64_t workgroups = RTL_MAX(limits[least].workgroups, 1);
    *occupancy =
        (struct rtl_occupancy){workgroups * waves, SIMDS * gpu->waves, workgroups,
                               workgroups * waves < SIMDS * gpu->waves ? limits[least].name : NULL};
    return true;
}

double rtl_workgroups_of(const struct rtl_shape *shape)
{
    double workgroups = shape->grid[0] && shape->workgroup[0];
    for (int axis = 0; axis < 3; axis++)
        workgroups *=
            ceil((double)RTL_MAX(shape->grid[axis], 1U) / RTL_MAX(shape->workgroup[axis], 1U));
    return workgroups;
}
