/* Perfetto's TracePackets, built field by field and written in compressed batches. */
#include "export/pftrace/packets.h"

#ifdef RTL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

/* Perfetto refuses a compressed packet of 512 KB. */
enum { BATCH_SIZE = 384 << 10, MOST_PACKED = 500 << 10 };

#ifdef RTL_HAVE_ISAL
/* Returns the size of the zlib stream, or 0 if there is no room for it. */
static size_t deflate_batch(struct pf_file *file, uint8_t *to)
{
    struct codec {
        struct isal_zstream stream;
        uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
    } *codec = file->codec_memory ? file->codec_memory : calloc(1, sizeof *codec);
    file->codec_memory = codec;
    if (!codec || file->packing.count > UINT32_MAX)
        return 0;
    struct isal_zstream *stream = &codec->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 3;
    stream->level_buf = codec->tables;
    stream->level_buf_size = sizeof codec->tables;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = file->packing.items;
    stream->avail_in = (uint32_t)file->packing.count;
    stream->next_out = to;
    stream->avail_out = MOST_PACKED;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}
#else
static size_t deflate_batch(struct pf_file *file, uint8_t *to)
{
    enum { LEVEL = 4 };
    uLongf size = MOST_PACKED;
    return compress2(to, &size, file->packing.items, file->packing.count, LEVEL) == Z_OK ? size : 0;
}
#endif

/* Leaves `packed` empty if the batch must be written as it is. */
static void pack(void *context)
{
    struct pf_file *file = context;
    struct rtl_pb *packed = &file->packed;
    size_t packet = rtl_pb_begin(packed, TRACE_PACKET),
           content = rtl_pb_begin(packed, PACKET_DEFLATED);
    size_t size =
        rtl_pb_room(packed, MOST_PACKED) ? deflate_batch(file, packed->items + content) : 0;
    packed->count += size;
    rtl_pb_end(packed, content);
    rtl_pb_end(packed, packet);
    if (!size || packed->out_of_memory)
        packed->count = 0;
}

static void write_packed(struct pf_file *file)
{
    rtl_worker_wait(&file->packer);
    const struct rtl_pb *chosen = file->packed.count ? &file->packed : &file->packing;
    if (chosen->count)
        rtl_output_bytes(&file->out, chosen->items, chosen->count);
    file->packed.count = file->packing.count = 0;
}

static void hand_over_batch(struct pf_file *file, bool last)
{
    write_packed(file);
    if (!file->batch.count || file->batch.out_of_memory)
        return;
    const struct rtl_pb full = file->batch;
    file->batch = file->packing;
    file->packing = full;
    if (last)
        pack(file);
    else
        rtl_worker_begin(&file->packer, pack, file);
}

size_t pf_packet_begin(struct pf_file *file)
{
    return rtl_pb_begin(&file->batch, TRACE_PACKET);
}

void pf_packet_end(struct pf_file *file, size_t begun)
{
    rtl_pb_end(&file->batch, begun);
    if (file->batch.count >= BATCH_SIZE)
        hand_over_batch(file, false);
}

bool pf_file_check(struct pf_file *file, struct rtl_error *err)
{
    if (file->batch.out_of_memory)
        return rtl_fail_memory(err);
    return rtl_output_check(&file->out, err);
}

bool pf_file_commit(struct pf_file *file, struct rtl_error *err)
{
    hand_over_batch(file, true);
    write_packed(file);
    return pf_file_check(file, err) && rtl_output_commit(&file->out, err);
}

void pf_file_release(struct pf_file *file)
{
    rtl_worker_stop(&file->packer);
    rtl_output_discard(&file->out);
    free(file->packing.items);
    free(file->batch.items);
    free(file->packed.items);
    free(file->codec_memory);
}
