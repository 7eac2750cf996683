#include "http.h"

#include <dlfcn.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CLIENTS = 256, SILENT_SECONDS = 30, LONGEST_REQUEST = 256 << 10 };

#define FUNCTIONS(each)                                                                      \
    each(start_daemon) each(stop_daemon) each(get_daemon_info) each(lookup_connection_value) \
        each(create_response_from_buffer) each(add_response_header) each(queue_response)     \
            each(destroy_response)
#define MEMBER(name) __typeof__(MHD_##name) *(name);
#define FIND(name) &&(*(void **)&mhd.name = dlsym(library, "MHD_" #name))

/* Opened when needed: with its TLS libraries it would slow the start of every command. */
static struct {
    FUNCTIONS(MEMBER)
} mhd;

struct cli_http_server {
    struct MHD_Daemon *daemon;
    cli_http_handler *handler;
    void *context;
};

struct cli_http_request {
    struct MHD_Connection *connection;
};

static bool open_library(struct rtl_error *err)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW | RTLD_LOCAL);
    return (library FUNCTIONS(FIND)) || rtl_fail(err, "%s; install libmicrohttpd12", dlerror());
}

const char *cli_http_parameter(const struct cli_http_request *request, const char *name)
{
    return mhd.lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

const char *cli_http_header(const struct cli_http_request *request, const char *name)
{
    return mhd.lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection,
                                  const struct cli_http_reply *reply)
{
    struct MHD_Response *response =
        mhd.create_response_from_buffer(reply->size, reply->body, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(reply->body);
        return MHD_NO;
    }
    bool ok = mhd.add_response_header(response, "Content-Type", reply->type) &&
              mhd.add_response_header(response, "X-Content-Type-Options", "nosniff");
    for (const char *const *header = reply->headers; ok && header && *header; header += 2)
        ok = mhd.add_response_header(response, header[0], header[1]);
    ok = ok && mhd.queue_response(connection, reply->status, response);
    mhd.destroy_response(response);
    return ok ? MHD_YES : MHD_NO;
}

/* NOLINTBEGIN(readability-non-const-parameter): the signature is the library's. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)version, (void)upload;
    struct cli_http_server *server = context;
    struct cli_http_reply reply = {.status = MHD_HTTP_NOT_FOUND, .type = "text/plain"};
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        reply.status = MHD_HTTP_METHOD_NOT_ALLOWED;
        reply.headers = (const char *const[]){"Allow", "GET, HEAD", NULL};
        return send_reply(connection, &reply);
    }
    /* A reply to the first call, which has only the headers, would close the connection. */
    if (!*state) {
        *state = server;
        return MHD_YES;
    }
    if (*upload_size)
        return MHD_NO;
    server->handler(server->context, &(struct cli_http_request){connection}, path, &reply);
    return send_reply(connection, &reply);
}

/* The library could do this too, but would not say why it failed. */
static int listen_on(const char *host, const char *port, struct rtl_error *err)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *address;
    int failure = getaddrinfo(host, port, &hints, &address);
    if (failure) {
        rtl_error_set(err, "cannot listen on %s:%s: %s", host, port, gai_strerror(failure));
        return -1;
    }
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN)) {
        rtl_error_set_errno(err, "cannot listen on %s:%s", host, port);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(address);
    return fd;
}

struct cli_http_server *cli_http_start(const char *host, const char *port,
                                       cli_http_handler *handler, void *context,
                                       struct rtl_error *err)
{
    int fd = open_library(err) ? listen_on(host, port, err) : -1;
    if (fd < 0)
        return NULL;
    struct cli_http_server *server = malloc(sizeof *server);
    if (!server) {
        close(fd);
        rtl_fail_memory(err);
        return NULL;
    }
    *server = (struct cli_http_server){.handler = handler, .context = context};
    server->daemon = mhd.start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, 0, NULL, NULL, answer, server,
        MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, MOST_CLIENTS,
        MHD_OPTION_CONNECTION_TIMEOUT, SILENT_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)LONGEST_REQUEST, MHD_OPTION_END);
    if (server->daemon)
        return server;
    rtl_error_set_errno(err, "cannot serve on %s:%s", host, port);
    free(server);
    return NULL;
}

unsigned cli_http_port(const struct cli_http_server *server)
{
    int fd = mhd.get_daemon_info(server->daemon, MHD_DAEMON_INFO_LISTEN_FD)->listen_fd;
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    if (!getsockname(fd, (struct sockaddr *)&address, &size))
        getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    return (unsigned)strtoul(port, NULL, 10);
}

void cli_http_stop(struct cli_http_server *server)
{
    if (server)
        mhd.stop_daemon(server->daemon);
    free(server);
}
