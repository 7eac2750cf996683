/* The records that name things: kernels, GPUs, queues, threads, and the tracer's notes. */
#include "collector/sinks/database/store.h"

#include "collector/sinks/live/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_BYTES = 100 };

static void remember_name(void *context, int64_t symbol_id, const char *name)
{
    struct store *store = context;
    int64_t text = rtl_rpd_text(store->writer, name, strlen(name));
    if (!rtl_map_put(&store->names, (uint64_t)symbol_id, (uint64_t)text))
        rtl_rpd_fail_memory(store->writer);
}

int64_t store_kernel_name(struct store *store, uint64_t symbol_id)
{
    if (!store->names_loaded)
        rtl_rpd_each(store->writer, "SELECT id, name FROM rtl_symbol", 0, remember_name, store);
    store->names_loaded = true;
    int64_t name = (int64_t)rtl_map_get(&store->names, symbol_id);
    return name ? name : store_constant(store, SPOOL_UNKNOWN_KERNEL);
}

/* The text at `offset` in a record, or NULL if it does not end there. */
static const char *text_of(const struct spool_record *record, size_t offset)
{
    const char *text = (const char *)record + offset;
    return record->bytes > offset && memchr(text, 0, record->bytes - offset) ? text : NULL;
}

static void add_part(void *whole, int64_t id, const char *text)
{
    (void)id;
    fputs(text, whole);
}

char *store_whole_text(struct store *store, uint64_t earlier_part, const char *text, size_t length)
{
    char *whole = NULL;
    size_t size;
    FILE *file = open_memstream(&whole, &size);
    if (file && earlier_part)
        rtl_rpd_each(store->writer,
                     "WITH RECURSIVE chain (id, earlier, text) AS (SELECT 0, ?, '' UNION SELECT "
                     "part.* FROM rtl_work_text part JOIN chain ON part.id = chain.earlier) "
                     "SELECT id, text FROM chain ORDER BY id",
                     (int64_t)earlier_part, add_part, file);
    if (file)
        fwrite(text, 1, length, file);
    if (!file || fclose(file) != 0 || !whole)
        rtl_rpd_fail_memory(store->writer);
    return whole;
}

static void store_part(struct store *store, uint64_t id, const struct spool_text_part *part)
{
    const char *text = text_of(&part->head, offsetof(struct spool_text_part, text));
    if (text && store_admits(store, ROW_BYTES + part->head.bytes))
        rtl_rpd_run(store->writer, "INSERT OR REPLACE INTO rtl_work_text VALUES (?, ?, ?)", "llt",
                    id, part->earlier_part, text);
}

static void store_symbol(struct store *store, uint64_t id, const struct spool_symbol *symbol)
{
    const char *last = text_of(&symbol->head, offsetof(struct spool_symbol, name));
    char *mangled = last ? store_whole_text(store, symbol->earlier_part, last, strlen(last)) : NULL;
    char *name = mangled ? decoder_kernel_name(mangled, strlen(mangled), store->naming) : NULL;
    if (mangled && !name)
        rtl_rpd_fail_memory(store->writer);
    if (name && store_admits(store, ROW_BYTES + 2 * strlen(name) + strlen(mangled))) {
        rtl_rpd_run(store->writer,
                    "INSERT OR REPLACE INTO rtl_symbol VALUES (?1, ?2, CASE WHEN ?3 GLOB '*.kd' "
                    "THEN substr(?3, 1, length(?3) - 3) ELSE ?3 END, nullif(?4, -1), "
                    "nullif(?5, -1), nullif(?6, -1), ?7, ?8)",
                    "lttiiill", id, name, mangled, symbol->vgpr, symbol->agpr, symbol->sgpr,
                    (int64_t)symbol->lds_bytes, (int64_t)symbol->scratch_bytes);
        remember_name(store, (int64_t)id, name);
        names_add(store->live_names, id, name);
    }
    free(name);
    free(mangled);
}

static void store_gpu(struct store *store, struct spool_gpu gpu)
{
    gpu.architecture[sizeof gpu.architecture - 1] = gpu.product[sizeof gpu.product - 1] = '\0';
    gpu.pci[sizeof gpu.pci - 1] = gpu.uuid[sizeof gpu.uuid - 1] = '\0';
    names_add(store->live_names, NAME_OF_GPU(gpu.gpu), gpu.product);
    rtl_map_put(&store->driver_gpus, gpu.driver_id, (uint64_t)gpu.gpu + 1);
    rtl_rpd_run(store->writer, "INSERT OR REPLACE INTO rtl_gpu VALUES (?, ?, ?, ?, ?, ?)", "itttti",
                gpu.gpu, gpu.architecture, gpu.product, gpu.pci, gpu.uuid, (int)gpu.compute_units);
}

static void store_text(struct store *store, const struct spool_block *block,
                       const struct spool_text *record)
{
    struct rtl_rpd_writer *writer = store->writer;
    const char *text = text_of(&record->head, offsetof(struct spool_text, text));
    if (!text)
        return;
    if (record->head.type == SPOOL_RECORD_THREAD_NAME)
        names_add(store->live_names, NAME_OF_THREAD(record->tid), text);
    if (record->head.type == SPOOL_RECORD_THREAD_NAME && store_admits(store, record->head.bytes))
        rtl_rpd_run(writer, "INSERT OR REPLACE INTO rtl_thread VALUES (?, ?, ?)", "iit", block->pid,
                    record->tid, text);
    else if (record->head.type == SPOOL_RECORD_RUNTIME)
        rtl_rpd_run(writer, "UPDATE rtl_process SET runtime = ? WHERE id = ?", "tl", text,
                    block->process_id);
    else if (record->head.type == SPOOL_RECORD_NOTE)
        rtl_rpd_run(writer, "INSERT OR IGNORE INTO rtl_note VALUES (?, ?)", "it", block->pid, text);
}

static void store_definition(struct store *store, const struct spool_block *block, uint64_t id,
                             const struct spool_record *record)
{
    const struct spool_queue *queue = (const struct spool_queue *)record;
    switch (record->type) {
    case SPOOL_RECORD_SYMBOL:
        store_symbol(store, id, (const struct spool_symbol *)record);
        break;
    case SPOOL_RECORD_TEXT_PART:
        store_part(store, id, (const struct spool_text_part *)record);
        break;
    case SPOOL_RECORD_END:
        store_end(store, (const struct spool_end *)record);
        break;
    case SPOOL_RECORD_GPU:
        if (record->bytes >= sizeof(struct spool_gpu))
            store_gpu(store, *(const struct spool_gpu *)record);
        break;
    case SPOOL_RECORD_QUEUE:
        if (store_admits(store, ROW_BYTES))
            rtl_rpd_run(store->writer, "INSERT OR REPLACE INTO rtl_queue VALUES (?, ?, ?, ?)",
                        "iiit", queue->gpu, queue->queue, block->pid,
                        queue->for_copies ? "copy" : "compute");
        break;
    case SPOOL_RECORD_LOCATION:
    case SPOOL_RECORD_STACK:
    case SPOOL_RECORD_SHAPE:
    case SPOOL_RECORD_JOIN:
        store_site(store, block, (const struct spool_numbered *)record);
        break;
    default:
        store_text(store, block, (const struct spool_text *)record);
    }
}

uint32_t store_definitions(struct store *store, const struct spool_block *block, uint32_t from)
{
    struct decoder decoder = decoder_of(block);
    if (store->forgets && !from)
        store_note_definitions(store, block);
    for (const struct spool_record *record; (record = decoder_next_record(&decoder));)
        if (decoder.at > from)
            store_definition(store, block, decoder.id, record);
    return decoder.used;
}
