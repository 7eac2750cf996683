/* Deflates a workbook's parts on all processors, and has libzip put them together as they are. */
#include "tables/xlsx/xlsx.h"

#include <errno.h>
#include <unistd.h>
#include <zip.h>

bool xlsx_add_part(struct xlsx *xlsx, const char *name,
                   void (*put)(struct xlsx *xlsx, const void *context), const void *context,
                   struct rtl_error *err)
{
    struct xlsx_part part = {.start = lseek(xlsx->parts_fd, 0, SEEK_CUR), .fd = xlsx->parts_fd};
    snprintf(part.name, sizeof part.name, "%s", name);
    if (!rtl_output_open_deflated(&xlsx->out, xlsx->parts_fd, err))
        return false;
    rtl_output_text(&xlsx->out, XLSX_PROLOGUE);
    put(xlsx, context);
    errno = rtl_output_end_deflated(&xlsx->out, &part.checksum);
    if (errno)
        return rtl_fail_errno(err, "cannot write");
    part.end = lseek(xlsx->parts_fd, 0, SEEK_CUR);
    return (!xlsx->out_of_memory && RTL_PUSH(&xlsx->parts, part)) || rtl_fail_memory(err);
}

static zip_int64_t describe(const struct xlsx_part *part, zip_stat_t *status)
{
    const time_t in_1980 = 315576000; /* so that the same tables give the same file */
    zip_stat_init(status);
    status->valid =
        ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD | ZIP_STAT_MTIME;
    status->size = part->checksum.size;
    status->comp_size = (zip_uint64_t)(part->end - part->start);
    status->crc = part->checksum.crc;
    status->comp_method = ZIP_CM_DEFLATE;
    status->mtime = in_1980;
    return sizeof *status;
}

static zip_int64_t serve_part(void *context, void *data, zip_uint64_t size,
                              zip_source_cmd_t command)
{
    struct xlsx_part *part = context;
    ssize_t got;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        return describe(part, data);
    case ZIP_SOURCE_OPEN:
        part->next = part->start;
        return 0;
    case ZIP_SOURCE_READ:
        got = pread(part->fd, data, RTL_MIN(size, (size_t)(part->end - part->next)), part->next);
        part->next += RTL_MAX(got, 0);
        return got;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_READ}, data, size);
    default:
        return 0;
    }
}

static bool add_parts(struct xlsx *xlsx, zip_t *archive)
{
    for (size_t i = 0; i < xlsx->parts.count; i++) {
        zip_source_t *source = zip_source_function(archive, serve_part, &xlsx->parts.items[i]);
        if (!source || zip_file_add(archive, xlsx->parts.items[i].name, source, 0) < 0) {
            zip_source_free(source);
            return false;
        }
    }
    return true;
}

static bool copy_out(zip_source_t *bytes, struct rtl_output *file)
{
    zip_int64_t got = zip_source_open(bytes) == 0 ? 1 : -1;
    while (got > 0) {
        got = zip_source_read(bytes, rtl_output_room(file, RTL_OUTPUT_MOST_ROOM),
                              RTL_OUTPUT_MOST_ROOM);
        file->next += RTL_MAX(got, 0);
    }
    zip_source_close(bytes);
    return got == 0;
}

/* In memory, where nothing else can fail: libzip would make a temporary file of its own. */
bool xlsx_write_archive(struct xlsx *xlsx, struct rtl_output *file, struct rtl_error *err)
{
    zip_source_t *bytes = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = bytes ? zip_open_from_source(bytes, ZIP_TRUNCATE, NULL) : NULL;
    if (archive)
        zip_source_keep(bytes);
    const bool is_closed = archive && add_parts(xlsx, archive) && zip_close(archive) == 0;
    if (archive && !is_closed)
        zip_discard(archive);
    const bool ok = is_closed && copy_out(bytes, file);
    zip_source_free(bytes);
    return ok || rtl_fail_memory(err);
}
