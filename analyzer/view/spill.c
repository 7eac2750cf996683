/* Keeps a large overview in a temporary file, whose pages the system can take back. */
#include "view/internal.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { BLOCKS_IN_MEMORY = 16 };

static FILE *open_nameless(void)
{
    const char *folder = getenv("TMPDIR");
    const int fd =
        open(folder && *folder ? folder : "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return fd < 0 ? NULL : fdopen(fd, "w+");
}

/* Where there is no room for the file, the heap takes over. */
uint8_t *view_take_block(void *context)
{
    struct view_spill *spill = context;
    const size_t count = spill->blocks.count;
    if (!RTL_PUSH(&spill->blocks, NULL) || count < BLOCKS_IN_MEMORY)
        return NULL;
    if (spill->blocks.items[count - 1])
        madvise(spill->blocks.items[count - 1], RTL_ROW_BLOCK_SIZE, MADV_DONTNEED);
    spill->file = spill->file ? spill->file : open_nameless();
    const off_t offset = (off_t)(count - BLOCKS_IN_MEMORY) * RTL_ROW_BLOCK_SIZE;
    /* Allocated first, so that a full disk is no SIGBUS. */
    if (!spill->file || posix_fallocate(fileno(spill->file), offset, RTL_ROW_BLOCK_SIZE) != 0)
        return NULL;
    void *block = mmap(NULL, RTL_ROW_BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
                       fileno(spill->file), offset);
    return spill->blocks.items[count] = block == MAP_FAILED ? NULL : block;
}

void view_free_spill(struct view_spill *spill)
{
    for (size_t i = 0; i < spill->blocks.count; i++)
        if (spill->blocks.items[i])
            munmap(spill->blocks.items[i], RTL_ROW_BLOCK_SIZE);
    free((void *)spill->blocks.items);
    if (spill->file)
        fclose(spill->file);
}
