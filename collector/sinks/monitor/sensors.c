/* Where the amdgpu driver shows a GPU's clocks, power, temperature, load and memory. */
#include "collector/sinks/monitor/sensors.h"

#include "base/array.h"
#include "collector/job/topology.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define PARTITION_MODE "current_compute_partition"

enum { NO_CHIPLET_VALUE = CHIPLET_VALUES, SYSFS_FILE_BYTES = 4096 };

/* The files lie under the PCI device, and tell of all of it. The first that can be read is used. */
static const struct kind {
    const char *type;
    const char *files[2];
    double unit;
    int chiplet_value;    /* what a partition has of its own */
    const char *of_whole; /* else its name for the files' value, unless that says nothing of it */
} kinds[MOST_SENSORS] = {
    /* The first chiplet's. */
    {"sclk", {"hwmon/hwmon*/freq1_input"}, 1e6, CHIPLET_MHZ, NULL},
    {"mclk", {"hwmon/hwmon*/freq2_input"}, 1e6, NO_CHIPLET_VALUE, "mclk"},
    {"power",
     {"hwmon/hwmon*/power1_average", "hwmon/hwmon*/power1_input"},
     1e6,
     NO_CHIPLET_VALUE,
     "device_power"},
    /* The junction's, since some GPUs have no sensor at the edge. */
    {"temp",
     {"hwmon/hwmon*/temp2_input", "hwmon/hwmon*/temp1_input"},
     1e3,
     NO_CHIPLET_VALUE,
     "temp"},
    {"busy", {"gpu_busy_percent"}, 1, CHIPLET_BUSY_PERCENT, "device_busy"},
    {"vram", {"mem_info_vram_used"}, 1 << 20, NO_CHIPLET_VALUE, "device_vram"},
};

/* Ends the bytes with a zero, and returns how many there were. */
static size_t read_file(const char *path, char bytes[SYSFS_FILE_BYTES + 1])
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? 0 : read(fd, bytes, SYSFS_FILE_BYTES);
    const size_t size = length > 0 ? (size_t)length : 0;
    if (fd >= 0)
        close(fd);
    bytes[size] = '\0';
    return size;
}

bool sensor_read(const struct sensor *sensor, double *value)
{
    char bytes[SYSFS_FILE_BYTES + 1], *end;
    const size_t size = read_file(sensor->path, bytes);
    if (!sensor->unit)
        return chiplets_mean((uint8_t *)bytes, size, sensor->partition, sensor->value, value);
    *value = (double)strtoll(bytes, &end, 10) / sensor->unit;
    return end != bytes;
}

static const char *path_of(const char *pci, const char *file, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/bus/pci/devices/%s/%s", topology_sysfs(), pci, file);
    return path;
}

/* Gives the sensor its path, if that can be read. */
static bool try_file(const char *pci, const char *file, struct sensor *sensor)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    double value;
    sensor->path =
        glob(path_of(pci, file, pattern), 0, NULL, &found) == 0 ? found.gl_pathv[0] : NULL;
    sensor->path = sensor->path && sensor_read(sensor, &value) ? strdup(sensor->path) : NULL;
    globfree(&found);
    return sensor->path != NULL;
}

/*
 * The driver puts a partition's number in its address, in place of the PCI function, so only the
 * first has an address that exists. For a partition, this turns `pci` into the device's.
 */
static bool find_partition(char *pci, struct partition *partition)
{
    static const struct {
        const char *name;
        unsigned count;
    } modes[] = {{"DPX", 2}, {"TPX", 3}, {"QPX", 4}, {"CPX", 0}};
    char path[PATH_MAX], mode[SYSFS_FILE_BYTES + 1], *function = strrchr(pci, '.');
    if (!function || function[1] < '0' || function[1] > '7')
        return false;
    const char own = *++function;
    /* A virtual function is a device of its own. */
    if (access(path_of(pci, PARTITION_MODE, path), F_OK) != 0)
        *function = '0';
    read_file(path_of(pci, PARTITION_MODE, path), mode);
    for (size_t i = 0; i < RTL_COUNT(modes); i++) {
        if (strncmp(mode, modes[i].name, strlen(modes[i].name)) == 0) {
            *partition = (struct partition){(unsigned)(own - *function), modes[i].count};
            return true;
        }
    }
    *function = own;
    return false;
}

size_t sensors_find(const char *pci, struct sensor found[MOST_SENSORS])
{
    char device[64];
    struct partition partition = {0};
    size_t count = 0;
    snprintf(device, sizeof device, "%s", pci);
    const bool is_partition = find_partition(device, &partition);
    for (const struct kind *kind = kinds; kind < kinds + MOST_SENSORS; kind++) {
        struct sensor sensor = {kind->type, NULL, 0, partition, kind->chiplet_value};
        if (!is_partition || kind->chiplet_value == NO_CHIPLET_VALUE ||
            !try_file(device, "gpu_metrics", &sensor))
            sensor = (struct sensor){.type = is_partition ? kind->of_whole : kind->type,
                                     .unit = kind->unit};
        for (size_t i = 0; sensor.type && !sensor.path && i < RTL_COUNT(kind->files); i++)
            if (kind->files[i])
                try_file(device, kind->files[i], &sensor);
        if (sensor.path)
            found[count++] = sensor;
    }
    return count;
}
