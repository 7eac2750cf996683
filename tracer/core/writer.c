/* Appends records of any size to a run of blocks. */
#include "core/writer.h"

#include <string.h>

void writer_close(struct writer *writer)
{
    if (writer->block)
        spool_seal(writer->block);
    writer->block = NULL;
}

bool writer_turn(struct writer *writer)
{
    writer_close(writer);
    writer->block = spool_claim(writer->kind);
    if (!writer->block)
        return false;
    writer->block->tid = writer->tid;
    writer->next_id = writer->block->first_id;
    writer->used = 0;
    return true;
}

size_t writer_text_length(const char *text)
{
    size_t length = strnlen(text, SPOOL_MAX_TEXT_BYTES);
    for (int back = 0; back < 3 && (text[length] & 0xc0) == 0x80; back++)
        length--;
    return length;
}
