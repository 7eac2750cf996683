/* Deflates one block, with ISA-L where the build has it. */
#include "io/deflate.h"

#include <stdlib.h>

#ifdef RTL_HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

size_t rtl_deflate(struct rtl_span bytes, enum rtl_deflate_form form, void *to, size_t room,
                   void **memory)
{
    const bool is_zlib = form == RTL_DEFLATE_ZLIB;
    const uint32_t table_bytes = is_zlib ? ISAL_DEF_LVL3_DEFAULT : ISAL_DEF_LVL2_DEFAULT;
    struct isal_zstream *stream = *memory =
        *memory ? *memory : malloc(sizeof *stream + table_bytes);
    if (!stream || bytes.size > UINT32_MAX)
        return 0;
    isal_deflate_stateless_init(stream);
    stream->level = is_zlib ? 3 : 2;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = table_bytes;
    stream->gzip_flag = is_zlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
    stream->flush = form == RTL_DEFLATE_PART ? FULL_FLUSH : NO_FLUSH;
    stream->end_of_stream = form != RTL_DEFLATE_PART;
    stream->next_in = (uint8_t *)bytes.data;
    stream->avail_in = (uint32_t)bytes.size;
    stream->next_out = to;
    stream->avail_out = (uint32_t)room;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

uint32_t rtl_crc32(struct rtl_span bytes)
{
    return crc32_gzip_refl(0, (const uint8_t *)bytes.data, bytes.size);
}
#else
#include <zlib.h>

size_t rtl_deflate(struct rtl_span bytes, enum rtl_deflate_form form, void *to, size_t room,
                   void **memory)
{
    enum { TIGHT_LEVEL = 4, MEMORY_LEVEL = 8 };
    const bool is_zlib = form == RTL_DEFLATE_ZLIB, is_part = form == RTL_DEFLATE_PART;
    z_stream stream = {.next_in = (Bytef *)bytes.data,
                       .avail_in = (uInt)bytes.size,
                       .next_out = to,
                       .avail_out = (uInt)room};
    (void)memory;
    if (bytes.size > UINT32_MAX ||
        deflateInit2(&stream, is_zlib ? TIGHT_LEVEL : Z_BEST_SPEED, Z_DEFLATED,
                     is_zlib ? MAX_WBITS : -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    const int status = deflate(&stream, is_part ? Z_FULL_FLUSH : Z_FINISH);
    deflateEnd(&stream);
    return (is_part ? status == Z_OK && stream.avail_out : status == Z_STREAM_END)
               ? stream.total_out
               : 0;
}

uint32_t rtl_crc32(struct rtl_span bytes)
{
    return (uint32_t)crc32_z(0, (const Bytef *)bytes.data, bytes.size);
}
#endif
