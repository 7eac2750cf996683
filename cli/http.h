/* Answers HTTP requests, for `rtl view` and `rtl metrics`. */
#ifndef RTL_CLI_HTTP_H
#define RTL_CLI_HTTP_H

#include "base/error.h"

#include <stddef.h>

struct cli_http_request;

struct cli_http_reply {
    unsigned status;
    const char *type; /* Content-Type */
    void *body;       /* from malloc; the server frees it */
    size_t size;
    const char *const *headers; /* names and values in turn, then NULL; or NULL */
};

/*
 * Answers a GET or HEAD; the server refuses other methods. Each client has a thread, so that a slow
 * one holds up no other, and calls may overlap. The reply starts as an empty 404.
 */
typedef void cli_http_handler(void *context, const struct cli_http_request *request,
                              const char *path, struct cli_http_reply *reply);

/* A parameter of the URL, decoded, or a header. NULL if there is none. */
const char *cli_http_parameter(const struct cli_http_request *request, const char *name);
const char *cli_http_header(const struct cli_http_request *request, const char *name);

/* `host` is a name or an address. Port "0" takes a free one. */
struct cli_http_server *cli_http_start(const char *host, const char *port,
                                       cli_http_handler *handler, void *context,
                                       struct rtl_error *err);
unsigned cli_http_port(const struct cli_http_server *server);
void cli_http_stop(struct cli_http_server *server);

#endif
