/* Where an input's bytes come from. A decoder is a source that reads another input. */
#ifndef RTL_IO_SOURCE_H
#define RTL_IO_SOURCE_H

#include "io/input.h"

/* The first member of each kind of source. */
struct rtl_source {
    /* Gives at least one byte, or none at the end. `room` is at least 4 and below 2^31. */
    bool (*read)(struct rtl_source *source, char *into, size_t room, size_t *got,
                 struct rtl_error *err);
    void (*release)(struct rtl_source *source); /* may be NULL; the input frees the source itself */
    struct rtl_input *encoded; /* a decoder's own input, set and closed by the input */
    bool cut_off;
};

/* Each returns NULL if out of memory. */
struct rtl_source *rtl_gzip_source(void);
struct rtl_source *rtl_zlib_source(void);
struct rtl_source *rtl_zstd_source(void);
/* `encoding` is iconv's name for it, and `unit` the bytes of its shortest character. */
struct rtl_source *rtl_text_source(const char *encoding, size_t unit);

void rtl_source_destroy(struct rtl_source *source); /* accepts NULL */

/* Unpacks a block inside a file, whose encoding the file states. Takes `decoder`, even NULL. */
bool rtl_input_open_encoded(struct rtl_span bytes, struct rtl_source *decoder,
                            struct rtl_input **input, struct rtl_error *err);

#endif
