/* With --monitor, samples the clocks, power, temperature and memory of the job's GPUs from sysfs.
 */
#include "base/array.h"
#include "collector/collector.h"
#include "collector/sinks/monitor/sensors.h"
#include "collector/sinks/sink.h"
#include "spool/system.h"

#define INTERVAL_NS (100 * SPOOL_MS)
#define LONGEST_ROW_NS (10 * SPOOL_SECOND) /* so that a kill loses little of a steady value */

enum { ROW_BYTES = 100 };

struct series {
    struct sensor sensor;
    int gpu;
    double value;
    int64_t since_ns; /* 0 while there is no value */
};

struct monitor {
    RTL_ARRAY(struct series) series;
    enum { UNSEEN, SILENT, SAMPLED } gpus[SPOOL_MAX_GPUS];
    int64_t sampled_ns;
    bool is_on;
};

static void start(void *state, const struct job_options *options)
{
    ((struct monitor *)state)->is_on = options->monitor;
}

static void release(void *state)
{
    struct monitor *monitor = state;
    for (size_t i = 0; i < monitor->series.count; i++)
        free(monitor->series.items[i].sensor.path);
    free(monitor->series.items);
}

static void add_gpu(void *context, int64_t gpu, const char *pci)
{
    struct monitor *monitor = context;
    if (gpu < 0 || gpu >= SPOOL_MAX_GPUS || monitor->gpus[gpu] != UNSEEN)
        return;
    monitor->gpus[gpu] = SILENT;
    struct sensor found[MOST_SENSORS];
    for (size_t i = 0, count = sensors_find(pci, found); i < count; i++) {
        if (RTL_PUSH(&monitor->series, (struct series){.sensor = found[i], .gpu = (int)gpu}))
            monitor->gpus[gpu] = SAMPLED;
        else
            free(found[i].path);
    }
}

static void end_row(struct series *series, struct store *store, int64_t now_ns)
{
    char value[32];
    snprintf(value, sizeof value, "%.10g", series->value);
    if (series->since_ns && store_admits(store, ROW_BYTES))
        rtl_rpd_run(store->writer, "INSERT INTO rocpd_monitor VALUES (NULL, 'gpu', ?, ?, ?, ?, ?)",
                    "itllt", series->gpu, series->sensor.type, series->since_ns, now_ns, value);
    series->since_ns = 0;
}

static void sample(struct monitor *monitor, struct store *store, int64_t now_ns)
{
    monitor->sampled_ns = now_ns;
    rtl_rpd_each(store->writer, "SELECT gpuId, pci FROM rtl_gpu", 0, add_gpu, monitor);
    for (size_t i = 0; i < monitor->series.count; i++) {
        struct series *series = &monitor->series.items[i];
        double value;
        const bool readable = sensor_read(&series->sensor, &value);
        if (!readable || value != series->value || now_ns - series->since_ns >= LONGEST_ROW_NS)
            end_row(series, store, now_ns);
        if (readable && !series->since_ns) {
            series->since_ns = now_ns;
            series->value = value;
        }
    }
}

/* A row is stored when a value changes. */
static void sample_if_due(void *state, struct collector *collector)
{
    struct monitor *monitor = state;
    struct store *store = &collector->drain.store;
    if (!monitor->is_on)
        return;
    const int64_t now_ns = spool_now();
    if (now_ns - monitor->sampled_ns >= INTERVAL_NS)
        sample(monitor, store, now_ns);
}

/* Stores the values that still hold, and notes each GPU that gave none. */
static void finish(void *state, struct collector *collector)
{
    struct monitor *monitor = state;
    struct store *store = &collector->drain.store;
    if (!monitor->is_on)
        return;
    sample(monitor, store, spool_now());
    const int64_t now_ns = spool_now();
    for (size_t i = 0; i < monitor->series.count; i++)
        end_row(&monitor->series.items[i], store, now_ns);
    for (int gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        if (monitor->gpus[gpu] == SILENT)
            rtl_rpd_run(store->writer,
                        "INSERT OR IGNORE INTO rtl_note VALUES (0, printf('--monitor found no "
                        "sensor of GPU %d under /sys/bus/pci/devices', ?))",
                        "i", gpu);
}

const struct sink sink_monitor = {sizeof(struct monitor), start, .work = sample_if_due,
                                  .finish = finish, .release = release};
