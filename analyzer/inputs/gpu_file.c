/* TraceLens's file of a GPU's rates. It may hold more, for other tools, than is read here. */
#include "inputs/json_file.h"
#include "inputs/settings.h"
#include "text/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* null is a rate that is not known. */
static bool read_rate(const cJSON *item, double *rate, struct rtl_error *err)
{
    *rate = cJSON_IsNumber(item) ? item->valuedouble : cJSON_IsNull(item) ? 0 : NAN;
    if (cJSON_IsString(item) && !rtl_parse_real(rtl_span_of(item->valuestring), rate))
        *rate = NAN;
    return (*rate >= 0 && *rate < 1e9) ||
           rtl_fail(err, "\"%.60s\" must be a number from 0 to 1e9", item->string);
}

static bool read_rates(const cJSON *rates, struct rtl_peaks *peaks, struct rtl_error *err)
{
    bool any = false;
    for (const cJSON *item = cJSON_IsObject(rates) ? rates->child : NULL; item; item = item->next) {
        enum rtl_unit unit;
        enum rtl_precision precision;
        if (!rtl_compute_spec_parse(item->string, &unit, &precision))
            continue;
        if (!read_rate(item, &peaks->tflops[unit][precision], err))
            return false;
        any = true;
    }
    return any || rtl_fail(err, "no \"max_achievable_tflops\" with rates such as \"matrix_bf16\"");
}

static bool read_gpu(const cJSON *document, const char *path, struct rtl_peaks *peaks,
                     struct rtl_error *err)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(document, "name"));
    const cJSON *bandwidth = cJSON_GetObjectItem(document, "mem_bw_gbps");
    const cJSON *units = cJSON_GetObjectItem(document, "num_cus");
    struct rtl_peaks built_in = {0};
    double unit_count = 0;
    *peaks = (struct rtl_peaks){0};
    snprintf(peaks->name, sizeof peaks->name, "%s", name ? name : basename(path));
    if (!read_rates(cJSON_GetObjectItem(document, "max_achievable_tflops"), peaks, err) ||
        (bandwidth && !read_rate(bandwidth, &peaks->memory_gbps, err)) ||
        (units && !read_rate(units, &unit_count, err)))
        return false;
    if (peaks->memory_gbps == 0)
        return rtl_fail(err, "no \"mem_bw_gbps\", the memory's bandwidth in GB/s");
    rtl_peaks_of_gpu(peaks->name, "", 0, &built_in);
    peaks->compute_units = unit_count >= 1 ? (uint32_t)unit_count : built_in.compute_units;
    return true;
}

bool rtl_peaks_read(const char *path, struct rtl_peaks *peaks, struct rtl_error *err)
{
    if (access(path, F_OK) != 0 && rtl_peaks_named(path, peaks))
        return true;
    char *text = rtl_read_small_text(path, err);
    cJSON *document = text ? rtl_parse_strict_json(text, err) : NULL;
    bool ok = document && read_gpu(document, path, peaks, err);
    cJSON_Delete(document);
    free(text);
    return ok || rtl_error_prefix(err, "%s", path);
}
