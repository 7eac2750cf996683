/* rtl doctor: why tracing would fail here, and what it costs on this machine's GPU. */
#include "command.h"

#include "doctor/checks.h"
#include "doctor/probe.h"
#include "launch/aqlprofile.h"
#include "launch/profiling_gpus.h"
#include "reports/document.h"
#include "text/escape.h"

#include <inttypes.h>
#include <math.h>

enum { SELF_TEST_KERNELS = 100, COUNTED_KERNELS = 10, ROUNDS = 3 };

struct doctor_args {
    const char *hip;
    bool overhead, json;
    int64_t kernels;
};

#define FIELD(name) offsetof(struct doctor_args, name)

static const struct rtl_option options[] = {
    {.name = "hip",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(hip),
     .value = "FILE",
     .help = "the libamdhip64.so to test, such as the one in torch/lib (default: the system's)"},
    {.name = "overhead",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(overhead),
     .help = "also measure what each mode adds to a kernel on this GPU"},
    {.name = "kernels",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(kernels),
     .value = "N",
     .fallback = "20000",
     .least = 1,
     .help = "how many each run of --overhead launches"},
    {.name = "json", .type = RTL_OPTION_FLAG, .offset = FIELD(json), .help = "print JSON"},
    {0},
};

static const char *const verdict_names[] = {"ok", "warning", "failure", "skipped"};
static const char *const modes[] = {NULL, "lite", "standard", "full", "hip"};
static const char *const pattern_names[PROBE_PATTERN_COUNT] = {"queued", "awaited", "graph"};

struct overhead {
    bool measured;
    double kernel_ns[RTL_COUNT(modes)][PROBE_PATTERN_COUNT];
};

/* Untraced first, so that a fault of the runtime is not laid at the tracer's door. */
static bool check_runtime(struct checks *checks, const char *hip, bool has_gpu)
{
    struct probe_result result;
    struct rtl_error err;
    const bool works = probe_run(&(struct probe_request){hip, NULL, has_gpu, false}, &result, &err);
    const int version = result.hip_version;
    if (!works)
        checks_add(checks, hip || *result.hip_library ? VERDICT_FAILURE : VERDICT_WARNING,
                   "runtime", "%s%s", *result.hip_library ? "HIP fails even untraced: " : "",
                   err.message);
    if (version)
        checks_add(checks, VERDICT_OK, "runtime", "HIP %d.%d.%d", version / 10000000,
                   version / 100000 % 100, version % 100000);
    if (*result.hip_library)
        checks_add(checks, VERDICT_OK, "runtime", "%.400s, with %.400s", result.hip_library,
                   *result.hsa_library ? result.hsa_library : "no HSA runtime");
    return works;
}

static bool self_test(struct checks *checks, const char *hip)
{
    struct probe_result result;
    struct rtl_error err;
    if (!probe_run(&(struct probe_request){hip, "full", SELF_TEST_KERNELS, false}, &result, &err)) {
        checks_add(checks, VERDICT_FAILURE, "self-test", "%s", err.message);
        return false;
    }
    /* HIP may run kernels of its own as it starts. */
    const bool whole = result.recorded >= result.launched && !result.untimed;
    checks_add(checks, whole ? VERDICT_OK : VERDICT_FAILURE, "self-test",
               "%" PRId64 " kernels launched, %" PRId64 " timed, %" PRId64 " counted as untimed",
               result.launched, result.recorded, result.untimed);
    return whole;
}

/* The one counter whose true value is known without the hardware. */
static void test_counters(struct checks *checks, const char *hip)
{
    struct rtl_counter_catalog catalog;
    struct probe_result result;
    struct rtl_error err;
    char library[PATH_MAX];
    if (!profiling_gpus_catalog(&catalog, &err) ||
        !aqlprofile_find(NULL, (char *[]){(char *)hip, NULL}, library, &err) ||
        !profiling_gpus_are_free(&err))
        checks_add(checks, VERDICT_SKIPPED, "counters", "%s", err.message);
    else if (!probe_run(&(struct probe_request){hip, "full", COUNTED_KERNELS, true}, &result, &err))
        checks_add(checks, VERDICT_FAILURE, "counters", "%s", err.message);
    else
        checks_add(checks,
                   result.counted >= result.launched && !result.miscounted ? VERDICT_OK
                                                                           : VERDICT_FAILURE,
                   "counters",
                   "%" PRId64 " kernels launched, %" PRId64 " counted, %" PRId64
                   " with an SQ_WAVES that is not their grid's; with %.400s",
                   result.launched, result.counted, result.miscounted, library);
}

static double median_of_three(const double values[ROUNDS])
{
    return fmax(fmin(values[0], values[1]), fmin(fmax(values[0], values[1]), values[2]));
}

static void measure(struct checks *checks, const struct doctor_args *args,
                    struct overhead *overhead)
{
    double samples[RTL_COUNT(modes)][PROBE_PATTERN_COUNT][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (size_t mode = 0; mode < RTL_COUNT(modes); mode++) {
            const struct probe_request request = {args->hip, modes[mode], args->kernels, false};
            struct probe_result result;
            struct rtl_error err;
            if (!probe_run(&request, &result, &err)) {
                checks_add(checks, VERDICT_FAILURE, "overhead", "%s", err.message);
                return;
            }
            for (int pattern = 0; pattern < PROBE_PATTERN_COUNT; pattern++)
                samples[mode][pattern][round] = result.kernel_ns[pattern];
        }
    for (size_t mode = 0; mode < RTL_COUNT(modes); mode++)
        for (int pattern = 0; pattern < PROBE_PATTERN_COUNT; pattern++)
            overhead->kernel_ns[mode][pattern] = median_of_three(samples[mode][pattern]);
    overhead->measured = true;
}

static void print_overhead(const struct overhead *overhead)
{
    printf(
        "\nWall time for each 4 KB fill kernel in us, and what tracing adds (medians of %d runs)\n"
        "%-9s",
        ROUNDS, "mode");
    for (int pattern = 0; pattern < PROBE_PATTERN_COUNT; pattern++)
        printf(" %9s %8s", pattern_names[pattern], "added");
    for (size_t mode = 0; mode < RTL_COUNT(modes); mode++) {
        printf("\n%-9s", mode ? modes[mode] : "untraced");
        for (int pattern = 0; pattern < PROBE_PATTERN_COUNT; pattern++) {
            const double ns = overhead->kernel_ns[mode][pattern];
            if (ns > 0)
                printf(" %9.2f %+8.2f", ns / 1e3, (ns - overhead->kernel_ns[0][pattern]) / 1e3);
            else
                printf(" %9s %8s", "-", "-");
        }
    }
    printf("\nqueued: back to back; awaited: each followed by a wait; graph: replayed from one\n");
}

static void print_text(const struct checks *checks, const struct overhead *overhead)
{
    printf("```\n");
    for (size_t i = 0; i < checks->list.count; i++) {
        const struct check *check = &checks->list.items[i];
        printf("%-8s %-12s", verdict_names[check->verdict], check->subject);
        rtl_print_line(stdout, check->text);
    }
    if (overhead->measured)
        print_overhead(overhead);
    printf("```\n");
}

static bool print_json(const struct checks *checks, const struct overhead *overhead, bool healthy,
                       struct rtl_error *err)
{
    cJSON *document = rtl_document_create();
    rtl_document_add_bool(document, "ok", healthy);
    cJSON *list = rtl_document_add_array(document, "checks");
    for (size_t i = 0; i < checks->list.count; i++) {
        cJSON *check = rtl_document_add_object(list, NULL);
        rtl_document_add_text(check, "subject", checks->list.items[i].subject);
        rtl_document_add_text(check, "status", verdict_names[checks->list.items[i].verdict]);
        rtl_document_add_text(check, "text", checks->list.items[i].text);
    }
    cJSON *times = overhead->measured ? rtl_document_add_object(document, "ns_per_kernel") : NULL;
    for (size_t mode = 0; times && mode < RTL_COUNT(modes); mode++) {
        cJSON *row = rtl_document_add_object(times, mode ? modes[mode] : "untraced");
        for (int pattern = 0; pattern < PROBE_PATTERN_COUNT; pattern++) {
            const int64_t ns = llround(overhead->kernel_ns[mode][pattern]);
            rtl_document_add_integer(row, pattern_names[pattern], ns ? ns : RTL_UNKNOWN);
        }
    }
    return rtl_document_print(document, stdout, err);
}

static int run_doctor(const struct cli_call *call, struct rtl_error *err)
{
    const struct doctor_args *args = call->args;
    struct checks checks = {0};
    struct overhead overhead = {0};
    const bool installed = check_installation(&checks), has_gpu = check_driver(&checks);
    const bool runs = check_runtime(&checks, args->hip, has_gpu) && has_gpu && installed;
    check_variables(&checks);
    check_spool(&checks);
    if (!runs)
        checks_add(&checks, VERDICT_SKIPPED, "self-test", "it needs a GPU, HIP and the tracer");
    const bool traces = runs && self_test(&checks, args->hip);
    if (traces)
        test_counters(&checks, args->hip);
    if (traces && args->overhead)
        measure(&checks, args, &overhead);
    else if (args->overhead)
        checks_add(&checks, VERDICT_FAILURE, "overhead", "not measured: the self-test must pass");

    bool healthy = true;
    for (size_t i = 0; i < checks.list.count; i++)
        healthy = healthy && checks.list.items[i].verdict != VERDICT_FAILURE;
    bool ok = !checks.out_of_memory || rtl_fail_memory(err);
    if (ok && args->json)
        ok = print_json(&checks, &overhead, healthy, err);
    else if (ok)
        print_text(&checks, &overhead);
    free(checks.list.items);
    return ok && healthy ? CLI_DONE : CLI_FAILED;
}

const struct cli_command cli_doctor = {
    .name = "doctor",
    .starts_programs = true,
    .operands = "",
    .help = "check that tracing works here, and print a block for a bug report",
    .details = "Exits with 1 if any check fails.",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct doctor_args),
    .run = run_doctor,
};

static int run_probe(const struct cli_call *call, struct rtl_error *err)
{
    char *const *words = call->operands;
    return probe_work(*words[0] ? words[0] : NULL, strtoll(words[1], NULL, 10), words[2], err)
               ? CLI_DONE
               : CLI_FAILED;
}

const struct cli_command cli_doctor_probe = {
    .name = "doctor probe",
    .operands = "HIP KERNELS RESULT",
    .least_operands = 3,
    .most_operands = 3,
    .internal = true,
    .help = "the workload that rtl doctor runs",
    .run = run_probe,
};
