/* rtl view: serves the page of some traces to this machine, until it is interrupted. */
#include "view/view.h"
#include "command.h"
#include "http.h"
#include "io/progress.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"

enum { TOKEN_BYTES = 16, PREFIX_SIZE = 2 * TOKEN_BYTES + 2 };
enum { PATIENCE_SECONDS = 1 };
enum { OK = 200, FORBIDDEN = 403 };

struct view_args {
    int64_t port;
    bool json;
};

static const struct rtl_option options[] = {
    {.name = "port",
     .type = RTL_OPTION_COUNT,
     .offset = offsetof(struct view_args, port),
     .fallback = "0",
     .most = UINT16_MAX,
     .help = "the port on " LOOPBACK "; 0 takes a free one"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = offsetof(struct view_args, json),
     .help = "print the URL and port as JSON"},
    {0},
};

struct site {
    char prefix[PREFIX_SIZE + 1]; /* "/TOKEN/" */
    struct rtl_view *_Atomic view;
};

static bool make_prefix(char *prefix, struct rtl_error *err)
{
    unsigned char bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return rtl_fail_errno(err, "cannot make a token");
    *prefix++ = '/';
    for (size_t i = 0; i < sizeof bytes; i++)
        prefix += sprintf(prefix, "%02x", bytes[i]);
    *prefix = '/';
    return true;
}

/* In the same time wherever they differ. */
static bool has_prefix(const char *path, const char *prefix)
{
    if (strlen(path) < PREFIX_SIZE)
        return false;
    unsigned differences = 0;
    for (size_t i = 0; i < PREFIX_SIZE; i++)
        differences |= (unsigned char)(path[i] ^ prefix[i]);
    return !differences;
}

/* Another site's name that leads here would let its scripts ask. A tunnel may have any port. */
static bool names_this_machine(const char *host)
{
    static const char *const names[] = {LOOPBACK, "localhost", "[::1]"};
    for (size_t i = 0; host && i < RTL_COUNT(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *rest = host + strlen(names[i]);
        if (!*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]))
            return true;
    }
    return false;
}

static const char *parameter_of(const void *request, const char *name)
{
    return cli_http_parameter(request, name);
}

static void refuse(struct cli_http_reply *reply, const char *why)
{
    reply->status = FORBIDDEN;
    reply->body = strdup(why);
    reply->size = reply->body ? strlen(why) : 0;
}

static void serve(void *context, const struct cli_http_request *request, const char *path,
                  struct cli_http_reply *reply)
{
    /* No referrer, since that would tell the token to Perfetto's host. */
    static const char *const headers[] = {"Cache-Control",
                                          "no-store",
                                          "Referrer-Policy",
                                          "no-referrer",
                                          "Cross-Origin-Resource-Policy",
                                          "same-origin",
                                          NULL};
    struct site *site = context;
    reply->headers = headers;
    if (!names_this_machine(cli_http_header(request, "Host"))) {
        refuse(reply, "rtl view answers only as " LOOPBACK " or localhost; use an SSH tunnel.\n");
        return;
    }
    if (!has_prefix(path, site->prefix) || !site->view) {
        refuse(reply, "Open the whole URL that rtl view printed.\n");
        return;
    }
    char *bytes = NULL;
    const char *type = rtl_view_answer(
        site->view, &(struct rtl_view_question){path + PREFIX_SIZE, parameter_of, request}, &bytes,
        &reply->size);
    reply->body = bytes;
    reply->status = type ? OK : reply->status;
    reply->type = type ? type : reply->type;
}

static const char *no_parameter(const void *context, const char *name)
{
    (void)context, (void)name;
    return NULL;
}

/* While the user opens the browser. */
static void *prepare_report(void *view)
{
    char *bytes = NULL;
    size_t size;
    (void)rtl_view_answer(view, &(struct rtl_view_question){"report", no_parameter, NULL}, &bytes,
                          &size);
    free(bytes);
    return NULL;
}

static void announce(const struct site *site, unsigned port, bool as_json)
{
    char host[HOST_NAME_MAX + 1] = "HOST";
    const struct passwd *user = getpwuid(geteuid());
    gethostname(host, sizeof host - 1);
    if (as_json)
        printf("{\"url\": \"http://" LOOPBACK ":%u%s\", \"port\": %u}\n", port, site->prefix, port);
    else
        printf("http://" LOOPBACK ":%u%s\n", port, site->prefix);
    fflush(stdout);
    cli_say("open that in a browser; Ctrl-C ends it");
    cli_say("from another machine, first run there: ssh -N -L %u:" LOOPBACK ":%u %s%s%s", port,
            port, user ? user->pw_name : "", user ? "@" : "", host);
}

/* For an analysis that is still running. It has nothing to save. */
static void end_at_once(int number)
{
    (void)number;
    _exit(CLI_DONE);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct view_args *args = call->args;
    struct site site = {0};
    struct rtl_book messages = {0};
    struct rtl_view *view = NULL;
    struct cli_http_server *server = NULL;
    sigset_t endings, usual;
    char port[24];
    snprintf(port, sizeof port, "%" PRId64, args->port);
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);

    /* It listens first, so that a port in use is told at once. Its threads take no signal. */
    pthread_sigmask(SIG_BLOCK, &endings, &usual);
    bool ok = rtl_request_check(call->request, call->program, err) &&
              make_prefix(site.prefix, err) &&
              (server = cli_http_start(LOOPBACK, port, serve, &site, err));
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    ok = ok && rtl_view_open((struct rtl_view_request *)call->request, &view, &messages, err);
    rtl_progress_stop();
    cli_say_warnings(&messages);
    if (ok) {
        int ending;
        pthread_t preparer;
        cli_say_remarks(&messages);
        site.view = view;
        pthread_sigmask(SIG_BLOCK, &endings, NULL);
        const bool prepares = pthread_create(&preparer, NULL, prepare_report, view) == 0;
        announce(&site, cli_http_port(server), args->json);
        sigwait(&endings, &ending);
        signal(SIGALRM, end_at_once);
        alarm(PATIENCE_SECONDS);
        if (prepares)
            pthread_join(preparer, NULL);
    }
    cli_http_stop(server);
    rtl_view_close(view);
    rtl_book_free(&messages);
    return cli_status_of(ok, err);
}

const struct cli_command cli_view = {
    .name = "view",
    .operands = "TRACE...",
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .help = "look at a trace of any size in a browser: findings, timeline, flame graph and SQL",
    .details = "Traces of different ranks are shown as one job, and two others are compared.",
    .groups = RTL_GROUPS({options, 0}),
    .report = &rtl_report_view,
    .args_size = sizeof(struct view_args),
    .run = run,
};
