/* A made-up sysfs, since the simulated GPU has no partitions. */
#include "collector/sinks/monitor/sensors.h"
#include "base/array.h"

#include <ftw.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#define DEVICE "0000:05:00."
#define SHARED "mclk=1300 device_power=550 temp=61 "

enum { TABLE_BYTES = 3872 };

static char root[PATH_MAX / 2];

static void put_bytes(char function, const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bus/pci/devices/" DEVICE "%c/%s", root, function, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

static void put(char function, const char *name, const char *text)
{
    put_bytes(function, name, text, strlen(text));
}

static int make_device(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "%s/rtl-sysfs-XXXXXX", P_tmpdir);
    if (!mkdtemp(root))
        return -1;
    put('0', "hwmon/hwmon2/freq1_input", "1000000000\n");
    put('0', "hwmon/hwmon2/freq2_input", "1300000000\n");
    put('0', "hwmon/hwmon2/power1_input", "550000000\n");
    put('0', "hwmon/hwmon2/temp2_input", "61000\n");
    put('0', "gpu_busy_percent", "35\n");
    put('0', "mem_info_vram_used", "7340032\n");
    return setenv("RTL_SYSFS_DIR", root, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_device(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void expect(const char *pci, const char *wanted)
{
    struct sensor found[MOST_SENSORS];
    char text[256] = "";
    for (size_t i = 0, count = sensors_find(pci, found); i < count; i++) {
        double value;
        assert_true(sensor_read(&found[i], &value));
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s=%g", i ? " " : "",
                 found[i].type, value);
        free(found[i].path);
    }
    assert_string_equal(text, wanted);
}

struct layout {
    uint8_t revision;
    size_t clocks, loads, block_bytes;
};

/* Chiplet i runs at 1000 + 100 i MHz, and is 10 i percent busy. */
static void put_table(struct layout layout, unsigned chiplets, unsigned each)
{
    enum { HOTSPOT = 8, U16 = 2 << 20, U32 = 4 << 20 };
    uint8_t table[TABLE_BYTES];
    memset(table, 0xff, sizeof table);
    table[2] = 1;
    table[3] = layout.revision;
    if (layout.revision == 9) {
        const uint64_t words[] = {U16 | 1, U16 | 33 << 10 | 8, U32 | 40 << 10 | 8};
        const size_t places[] = {HOTSPOT, layout.clocks - 8, layout.loads - 8};
        for (size_t i = 0; i < RTL_COUNT(words); i++)
            memcpy(table + places[i], &words[i], sizeof *words);
    }
    for (size_t i = 0; i < chiplets; i++) {
        const uint16_t mhz = (uint16_t)(1000 + 100 * i);
        const uint32_t busy = (uint32_t)(10 * i);
        const size_t at = layout.block_bytes ? i / each * layout.block_bytes + i % each * 4 : i * 4;
        memcpy(table + layout.clocks + 2 * i, &mhz, sizeof mhz);
        if (layout.loads)
            memcpy(table + layout.loads + at, &busy, sizeof busy);
    }
    put_bytes('0', "gpu_metrics", table, sizeof table);
}

static const struct layout with_loads[] = {
    {6, 264, 312, 168}, {7, 296, 344, 232}, {8, 296, 344, 440}, {9, 26, 50, 0}};

static void each_partition_has_its_own_chiplets_values(void **state)
{
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(with_loads); i++) {
        put('0', "current_compute_partition", "CPX\n");
        put_table(with_loads[i], 8, 1);
        expect(DEVICE "0", "sclk=1000 " SHARED "busy=0 device_vram=7");
        expect(DEVICE "7", "sclk=1700 " SHARED "busy=70 device_vram=7");
        put('0', "current_compute_partition", "DPX\n");
        put_table(with_loads[i], 8, 4);
        expect(DEVICE "1", "sclk=1550 " SHARED "busy=55 device_vram=7");
        put('0', "current_compute_partition", "TPX\n");
        put_table(with_loads[i], 6, 2);
        expect(DEVICE "2", "sclk=1450 " SHARED "busy=45 device_vram=7");
    }
}

static void what_only_the_device_has_is_called_so(void **state)
{
    (void)state;
    put('0', "current_compute_partition", "QPX\n");
    expect(DEVICE "3", SHARED "device_busy=35 device_vram=7");
    put_table((struct layout){4, 240, 0, 0}, 8, 2);
    expect(DEVICE "3", "sclk=1650 " SHARED "device_busy=35 device_vram=7");
    put_table((struct layout){5, 312, 0, 0}, 8, 2);
    expect(DEVICE "1", "sclk=1250 " SHARED "device_busy=35 device_vram=7");
    /* Older firmware leaves the loads unset. */
    put_table((struct layout){6, 264, 0, 0}, 8, 2);
    expect(DEVICE "1", "sclk=1250 " SHARED "device_busy=35 device_vram=7");
    put_bytes('0', "gpu_metrics", "\x80\x06\x01\x06", 4);
    expect(DEVICE "1", SHARED "device_busy=35 device_vram=7");
}

static void a_whole_gpu_lends_nothing_to_another_function(void **state)
{
    (void)state;
    put('0', "current_compute_partition", "SPX\n");
    put_table(with_loads[0], 8, 8);
    expect(DEVICE "0", "sclk=1000 mclk=1300 power=550 temp=61 busy=35 vram=7");
    expect(DEVICE "1", "");
    put('0', "current_compute_partition", "CPX\n");
    put('2', "current_compute_partition", "SPX\n");
    put('2', "gpu_busy_percent", "12\n");
    expect(DEVICE "2", "busy=12");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_device, remove_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_partition_has_its_own_chiplets_values),
        TEST(what_only_the_device_has_is_called_so),
        TEST(a_whole_gpu_lends_nothing_to_another_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
