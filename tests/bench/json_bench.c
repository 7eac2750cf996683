/* json_bench rtl|cjson FILE: prints the CPU seconds of one read, and the number of events read.
 * rtl's time includes reading the file. cJSON is given the bytes, and only parses them. */
#include "io/input.h"
#include "read/read.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <time.h>

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool time_rtl(const char *path, struct rtl_error *err)
{
    struct rtl_trace *trace;
    double start = cpu_seconds();
    if (!rtl_trace_read(path, &trace, err))
        return false;
    printf("%.6f %zu\n", cpu_seconds() - start, trace->ops.count + trace->slices.count);
    rtl_trace_destroy(trace);
    return true;
}

static bool time_cjson(const char *path, struct rtl_error *err)
{
    struct rtl_input *input;
    bool ok = rtl_input_open(path, &input, err) && rtl_input_need(input, SIZE_MAX, err);
    if (ok) {
        double start = cpu_seconds();
        cJSON *document = cJSON_ParseWithLength(input->pos, rtl_input_window(input).size);
        printf("%.6f 0\n", cpu_seconds() - start);
        ok = document || rtl_fail(err, "%s: cJSON cannot parse it", path);
        cJSON_Delete(document);
    }
    rtl_input_close(input);
    return ok;
}

int main(int argc, char **argv)
{
    struct rtl_error err = {.message = "usage: json_bench rtl|cjson FILE"};
    if (argc == 3 && (strcmp(argv[1], "rtl") == 0 ? time_rtl : time_cjson)(argv[2], &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
