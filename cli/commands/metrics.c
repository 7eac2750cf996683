/* rtl metrics: the totals of the user's jobs on this host, for Prometheus. */
#include "command.h"
#include "http.h"
#include "io/draft.h"
#include "metrics/families.h"
#include "spool/system.h"
#include "text/escape.h"

#include <pthread.h>
#include <signal.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9464"
#define FIRST_LINE "# HELP rtl_jobs "
#define LOOK_INTERVAL_NS (2 * SPOOL_SECOND) /* for jobs that come and go between two scrapes */

struct metrics_args {
    const char *listen, *textfile;
    int64_t interval_ns, top;
    bool once, json, force;
};

#define FIELD(name) offsetof(struct metrics_args, name)

static const struct rtl_option options[] = {
    {.name = "once",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(once),
     .help = "print them and leave, as with no option; or write the --textfile once"},
    {.name = "listen",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(listen),
     .value = "[HOST:]PORT",
     .alone = DEFAULT_PORT,
     .help = "serve /metrics, on " DEFAULT_HOST ":" DEFAULT_PORT " unless another is named"},
    {.name = "textfile",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(textfile),
     .value = "FILE.prom",
     .help = "keep this file current, for node exporter's textfile collector"},
    {.name = "interval",
     .type = RTL_OPTION_TIME,
     .offset = FIELD(interval_ns),
     .help = "between two writes of that file (default: 15s)"},
    {.name = "top",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(top),
     .most = METRICS_MOST_KERNELS,
     .fallback = "10",
     .help = "how many kernels of each job get series of their own"},
    {.name = "json", .type = RTL_OPTION_FLAG, .offset = FIELD(json), .help = "print them as JSON"},
    {.name = "force",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(force),
     .help = "let --textfile replace a file that does not hold rtl's metrics"},
    {0},
};

struct exporter {
    const struct metrics_args *args;
    pthread_mutex_t lock; /* never held while a client is written to */
    struct metered_jobs jobs;
};

/* The caller frees the text; NULL when out of memory. */
static char *render(struct exporter *exporter, size_t *size)
{
    char *text = NULL;
    FILE *file = open_memstream(&text, size);
    if (!file)
        return NULL;
    pthread_mutex_lock(&exporter->lock);
    metered_jobs_refresh(&exporter->jobs);
    families_write(&(struct series){.file = file}, &exporter->jobs, (size_t)exporter->args->top);
    pthread_mutex_unlock(&exporter->lock);
    const bool is_whole = !ferror(file);
    if (fclose(file) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

static void answer(void *exporter, const struct cli_http_request *request, const char *path,
                   struct cli_http_reply *reply)
{
    (void)request;
    if (strcmp(path, "/metrics") == 0) {
        reply->body = render(exporter, &reply->size);
        reply->status = reply->body ? 200 : 500;
        reply->type = "text/plain; version=0.0.4; charset=utf-8";
    } else if ((reply->body = strdup("The metrics are at /metrics.\n"))) {
        reply->size = strlen(reply->body);
        reply->status = strcmp(path, "/") == 0 ? 200 : 404;
    }
    reply->size = reply->body ? reply->size : 0;
}

static bool write_textfile(struct exporter *exporter, struct rtl_error *err)
{
    const char *path = exporter->args->textfile;
    struct rtl_draft draft = {0};
    size_t size;
    char *text = render(exporter, &size);
    const bool ok =
        (text || rtl_fail_memory(err)) && rtl_draft_begin(&draft, path, NULL, err) &&
        (dprintf(draft.fd, "%s", text) == (int)size || rtl_fail_errno(err, "%s", path)) &&
        rtl_draft_commit(&draft, err);
    rtl_draft_discard(&draft);
    free(text);
    return ok;
}

static bool check_textfile(const struct metrics_args *args, struct rtl_error *err)
{
    char start[sizeof FIRST_LINE] = "";
    if (!rtl_has_suffix(args->textfile, ".prom"))
        return rtl_fail_usage(err, "--textfile: node exporter reads only names that end in .prom");
    FILE *file = args->force ? NULL : fopen(args->textfile, "re");
    const bool is_foreign =
        file && fgets(start, sizeof start, file) && strcmp(start, FIRST_LINE) != 0;
    if (file)
        fclose(file);
    return !is_foreign ||
           rtl_fail(err, "%s does not hold rtl's metrics; name another file, or give --force",
                    args->textfile);
}

/* From "9464", ":9464", "host", "host:9464" or "[::1]:9464". */
static struct cli_http_server *start_server(struct exporter *exporter, struct rtl_error *err)
{
    const char *address = exporter->args->listen, *colon = strrchr(address, ':'),
               *port = DEFAULT_PORT;
    struct rtl_span name = rtl_span_of(address);
    char host[256];
    int64_t number;
    if (!address[strspn(address, "0123456789")]) {
        port = address;
        name.size = 0;
    } else if (colon && (*address == '[' ? colon[-1] == ']' : colon == strchr(address, ':'))) {
        port = colon + 1;
        name = rtl_span_between(address, colon);
    }
    if (rtl_span_starts(name, "[") && rtl_span_ends(name, "]"))
        name = (struct rtl_span){name.data + 1, name.size - 2};
    if (!rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_COUNT, .most = UINT16_MAX}, &number,
                        port, err)) {
        rtl_error_set(
            err, "--listen: '%s' is not a port, or a host and a port as in 0.0.0.0:" DEFAULT_PORT,
            address);
        rtl_blame_usage(err);
        return NULL;
    }
    name = name.size ? name : rtl_span_of(DEFAULT_HOST);
    snprintf(host, sizeof host, "%.*s", (int)name.size, name.data);
    struct cli_http_server *server = cli_http_start(host, port, answer, exporter, err);
    const bool is_ipv6 = strchr(host, ':');
    if (server)
        cli_say("serving http://%s%s%s:%u/metrics", is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "",
                cli_http_port(server));
    return server;
}

/* A file that cannot be written for a while, as on a full disk, does not end it. */
static void keep_current(struct exporter *exporter, const sigset_t *endings)
{
    const struct metrics_args *args = exporter->args;
    const int64_t interval_ns = args->interval_ns > 0 ? args->interval_ns : 15 * SPOOL_SECOND,
                  pause_ns = RTL_MIN(interval_ns, LOOK_INTERVAL_NS);
    const struct timespec pause = {pause_ns / SPOOL_SECOND, pause_ns % SPOOL_SECOND};
    bool has_failed = false;
    for (int64_t written_ns = spool_now(); sigtimedwait(endings, NULL, &pause) < 0;) {
        struct rtl_error err;
        if (args->textfile && spool_now() - written_ns >= interval_ns) {
            const bool is_written = write_textfile(exporter, &err);
            if (!is_written && !has_failed)
                cli_say("%s", err.message);
            has_failed = !is_written;
            written_ns = spool_now();
        } else {
            pthread_mutex_lock(&exporter->lock);
            metered_jobs_refresh(&exporter->jobs);
            pthread_mutex_unlock(&exporter->lock);
        }
    }
}

static bool serve(struct exporter *exporter, struct rtl_error *err)
{
    const struct metrics_args *args = exporter->args;
    struct cli_http_server *server = NULL;
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);
    metered_jobs_refresh(&exporter->jobs);
    const bool ok = (!args->listen || (server = start_server(exporter, err))) &&
                    (!args->textfile || write_textfile(exporter, err));
    if (ok)
        keep_current(exporter, &endings);
    cli_http_stop(server);
    /* Node exporter would go on serving the last figures as if they were new. */
    if (ok && args->textfile)
        unlink(args->textfile);
    return ok;
}

static bool print(struct exporter *exporter, struct rtl_error *err)
{
    cJSON *document = exporter->args->json ? rtl_document_create() : NULL;
    struct series series = {.file = exporter->args->json ? NULL : stdout};
    series.rows = series.file ? NULL : rtl_document_add_array(document, "metrics");
    metered_jobs_refresh(&exporter->jobs);
    families_write(&series, &exporter->jobs, (size_t)exporter->args->top);
    return series.file || rtl_document_print(document, stdout, err);
}

static bool check(const struct metrics_args *args, struct rtl_error *err)
{
    if (args->listen && args->once)
        return rtl_fail_usage(err, "--listen and --once do not go together");
    if (args->json && (args->listen || args->textfile))
        return rtl_fail_usage(err, "--json is for stdout; Prometheus reads only its own text");
    if (args->interval_ns != RTL_UNKNOWN && (!args->textfile || args->once))
        return rtl_fail_usage(err, "--interval has no effect without --textfile, or with --once");
    if (args->interval_ns != RTL_UNKNOWN && args->interval_ns < 100 * SPOOL_MS)
        return rtl_fail_usage(err, "--interval: give at least 100ms");
    if (args->force && !args->textfile)
        return rtl_fail_usage(err, "--force has no effect without --textfile");
    return !args->textfile || check_textfile(args, err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct metrics_args *args = call->args;
    struct exporter exporter = {args, .lock = PTHREAD_MUTEX_INITIALIZER};
    const bool ok = check(args, err) && (!args->listen && !args->textfile ? print(&exporter, err)
                                         : args->once ? write_textfile(&exporter, err)
                                                      : serve(&exporter, err));
    metered_jobs_free(&exporter.jobs);
    return cli_status_of(ok, err);
}

const struct cli_command cli_metrics = {
    .name = "metrics",
    .operands = "",
    .help = "give Prometheus the totals of your traced jobs on this host",
    .details = "It only reads, so no client can slow or steer a job.",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct metrics_args),
    .run = run,
};
