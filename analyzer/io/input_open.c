/* Opens an input, with a decoder for each layer of compression and for its text encoding. */
#include "io/input.h"

#include "base/array.h"
#include "io/progress.h"
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WINDOW_SIZE = 256 << 10, /* stays in the second-level cache between reading and parsing */
    HEAD_SIZE = 64 << 10,
    LAYER_LIMIT = 4,
};

struct file_source {
    struct rtl_source source;
    int fd;
};

struct memory_source {
    struct rtl_source source;
    struct rtl_span rest;
};

static bool read_file(struct rtl_source *source, char *into, size_t room, size_t *got,
                      struct rtl_error *err)
{
    ssize_t count;
    do
        count = read(((struct file_source *)source)->fd, into, room);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return rtl_fail_errno(err, "cannot be read");
    *got = (size_t)count;
    rtl_progress_add(RTL_BYTES_READ, count);
    return true;
}

static void close_file(struct rtl_source *source)
{
    close(((struct file_source *)source)->fd);
}

static bool read_memory(struct rtl_source *source, char *into, size_t room, size_t *got,
                        struct rtl_error *err)
{
    struct rtl_span *rest = &((struct memory_source *)source)->rest;
    (void)err;
    *got = rest->size < room ? rest->size : room;
    if (*got) {
        memcpy(into, rest->data, *got);
        *rest = (struct rtl_span){rest->data + *got, rest->size - *got};
    }
    return true;
}

/* Puts `source` on top of `*input`, which may be NULL. Takes `source`, also on failure. */
static bool push_source(struct rtl_input **input, struct rtl_source *source, struct rtl_error *err)
{
    struct rtl_input *top = calloc(1, sizeof *top);
    char *buffer = malloc(WINDOW_SIZE + 1);
    if (!source || !top || !buffer) {
        rtl_source_destroy(source);
        free(top);
        free(buffer);
        return rtl_fail_memory(err);
    }
    buffer[0] = '\0';
    source->encoded = *input;
    top->source = source;
    top->pos = top->end = top->buffer = buffer;
    top->capacity = WINDOW_SIZE;
    *input = top;
    return rtl_input_need(top, HEAD_SIZE, err);
}

static bool is_zstd(struct rtl_span head)
{
    /* pzstd opens with a skippable frame, whose magic number has any low nibble. */
    bool skippable = head.size >= 4 && (head.data[0] & 0xf0) == 0x50 &&
                     memcmp(head.data + 1, "\x2a\x4d\x18", 3) == 0;
    return skippable || rtl_span_starts(head, "\x28\xb5\x2f\xfd");
}

static bool follow_byte_order_mark(struct rtl_input **input, struct rtl_error *err)
{
    static const struct {
        const char *encoding, *mark;
        size_t unit;
    } encodings[] = {{"UTF-32LE", "\xff\xfe\0\0", 4},
                     {"UTF-32BE", "\0\0\xfe\xff", 4},
                     {"UTF-16LE", "\xff\xfe", 2},
                     {"UTF-16BE", "\xfe\xff", 2}};
    const struct rtl_span head = rtl_input_window(*input);
    for (size_t i = 0; i < RTL_COUNT(encodings) && !(*input)->is_text; i++) {
        if (head.size < encodings[i].unit ||
            memcmp(head.data, encodings[i].mark, encodings[i].unit) != 0)
            continue;
        if (!push_source(input, rtl_text_source(encodings[i].encoding, encodings[i].unit), err))
            return false;
        (*input)->is_text = true;
    }
    while (rtl_span_starts(rtl_input_window(*input), "\ufeff"))
        (*input)->pos += strlen("\ufeff");
    return true;
}

bool rtl_input_as_text(struct rtl_input *input, struct rtl_error *err)
{
    if (input->is_text)
        return true;
    const uint64_t offset = rtl_input_offset(input);
    struct rtl_input *top = input;
    const bool ok = push_source(&top, rtl_text_source("UTF-8", 1), err);
    if (top == input)
        return false;
    /* The two change places, since the caller's pointer must stay the outermost. */
    const struct rtl_input bytes = *input;
    *input = *top;
    *top = bytes;
    input->source->encoded = top;
    input->bytes_read += offset;
    input->is_text = true;
    return ok;
}

static bool decode(struct rtl_input **input, struct rtl_error *err)
{
    for (int layers = 0;; layers++) {
        struct rtl_span head = rtl_input_window(*input);
        bool gzip = rtl_span_starts(head, "\x1f\x8b");
        if (!gzip && !is_zstd(head))
            return follow_byte_order_mark(input, err);
        if (layers == LAYER_LIMIT)
            return rtl_fail(err, "is compressed more than %d times over", LAYER_LIMIT);
        if (!push_source(input, gzip ? rtl_gzip_source() : rtl_zstd_source(), err))
            return false;
    }
}

static bool finish_opening(bool ok, struct rtl_input **input)
{
    if (!ok) {
        rtl_input_close(*input);
        *input = NULL;
    }
    return ok;
}

bool rtl_input_open(const char *path, struct rtl_input **input, struct rtl_error *err)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    *input = NULL;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return rtl_fail_errno(err, "cannot be opened");
    bool regular = !is_stdin && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    if (regular)
        rtl_progress_add(RTL_BYTES_TO_READ, status.st_size);
    struct file_source *file = malloc(sizeof *file);
    if (file)
        *file = (struct file_source){{.read = read_file, .release = close_file}, fd};
    else
        close(fd);
    bool ok = push_source(input, (struct rtl_source *)file, err) && decode(input, err);
    if (ok && regular && !(*input)->source->encoded && rtl_input_offset(*input) == 0)
        (*input)->path = realpath(path, NULL);
    return finish_opening(ok, input);
}

static bool push_memory(struct rtl_input **input, struct rtl_span bytes, struct rtl_error *err)
{
    struct memory_source *memory = malloc(sizeof *memory);
    if (memory)
        *memory = (struct memory_source){{.read = read_memory}, bytes};
    *input = NULL;
    return push_source(input, (struct rtl_source *)memory, err);
}

bool rtl_input_open_memory(struct rtl_span bytes, struct rtl_input **input, struct rtl_error *err)
{
    return finish_opening(push_memory(input, bytes, err) && decode(input, err), input);
}

bool rtl_input_open_encoded(struct rtl_span bytes, struct rtl_source *decoder,
                            struct rtl_input **input, struct rtl_error *err)
{
    if (push_memory(input, bytes, err))
        return finish_opening(push_source(input, decoder, err), input);
    rtl_source_destroy(decoder);
    return finish_opening(false, input);
}
