/* One of a dataset's tables as a Parquet file: its row groups, and the footer that lists them. */
#include "export/parquet/file.h"

#include "base/parallel.h"
#include "export/parquet/chunk.h"

#define MAGIC "PAR1"
enum { GROUP_ROWS = 1 << 17, OPTIONAL = 1, UTF8 = 0 };

struct writing {
    struct rtl_dataset *dataset;
    const struct rtl_strtab *strings;
    enum rtl_relation relation;
    struct rtl_output *out;
    int64_t offset, *values;
    struct bytes footer;
};

static void encode(void *chunks, size_t index)
{
    chunk_encode((struct chunk *)chunks + index);
}

static bool write_group(struct writing *writing, size_t first, size_t count, struct rtl_error *err)
{
    const size_t columns = rtl_relations[writing->relation].column_count;
    struct chunk chunks[RTL_ATTRIBUTES];
    struct bytes *footer = &writing->footer;
    int64_t size = 0;
    for (size_t i = 0; i < columns; i++) {
        chunks[i] = (struct chunk){rtl_relation_column(writing->relation, i), writing->strings,
                                   writing->values + i * count, .count = count};
        if (!rtl_dataset_read(writing->dataset, writing->relation, i, first, count,
                              chunks[i].values, err))
            return false;
    }
    rtl_parallel_for(columns, count < GROUP_ROWS / 16 ? 1 : rtl_processor_count(), encode, chunks);
    thrift_begin(footer, 0);
    thrift_list(footer, 1, THRIFT_STRUCT, columns);
    for (struct chunk *chunk = chunks; chunk < chunks + columns; chunk++) {
        if (!(footer->out_of_memory |= chunk->pages.out_of_memory))
            rtl_output_bytes(writing->out, chunk->pages.items, chunk->pages.count);
        chunk_describe(chunk, writing->offset, footer);
        writing->offset += (int64_t)chunk->pages.count;
        size += (int64_t)chunk->unpacked_size;
        chunk_free(chunk);
    }
    thrift_number(footer, 2, THRIFT_I64, size);
    thrift_number(footer, 3, THRIFT_I64, (int64_t)count);
    thrift_end(footer);
    return true;
}

static void describe_schema(struct bytes *footer, enum rtl_relation relation)
{
    const size_t columns = rtl_relations[relation].column_count;
    thrift_list(footer, 2, THRIFT_STRUCT, columns + 1);
    thrift_begin(footer, 0);
    thrift_binary(footer, 4, rtl_span_of(rtl_relations[relation].name));
    thrift_number(footer, 5, THRIFT_I32, (int64_t)columns);
    thrift_end(footer);
    for (size_t i = 0; i < columns; i++) {
        const struct rtl_column *column = rtl_relation_column(relation, i);
        thrift_begin(footer, 0);
        thrift_number(footer, 1, THRIFT_I32, parquet_type_of(column));
        thrift_number(footer, 3, THRIFT_I32, OPTIONAL);
        thrift_binary(footer, 4, rtl_span_of(column->name));
        if (column->type == RTL_COL_TEXT)
            thrift_number(footer, 6, THRIFT_I32, UTF8);
        thrift_end(footer);
    }
}

/* Readers trust the bounds of texts only if each column says that it is in its type's order. */
static void describe_orders(struct bytes *footer, size_t columns)
{
    thrift_list(footer, 7, THRIFT_STRUCT, columns);
    for (size_t i = 0; i < columns; i++) {
        thrift_begin(footer, 0);
        thrift_begin(footer, 1);
        thrift_end(footer);
        thrift_end(footer);
    }
}

bool parquet_write_table(struct rtl_dataset *dataset, const struct rtl_strtab *strings,
                         enum rtl_relation relation, struct rtl_output *out, struct rtl_error *err)
{
    const size_t columns = rtl_relations[relation].column_count;
    size_t rows;
    if (!rtl_dataset_rows(dataset, relation, &rows, err))
        return false;
    struct writing writing = {
        dataset,
        strings,
        relation,
        out,
        (int64_t)strlen(MAGIC),
        .values = malloc((RTL_MIN(rows, (size_t)GROUP_ROWS) * columns + 1) * sizeof(int64_t))};
    struct bytes *footer = &writing.footer;
    bool ok = writing.values || rtl_fail_memory(err);
    rtl_output_text(out, MAGIC);
    thrift_number(footer, 1, THRIFT_I32, 2);
    describe_schema(footer, relation);
    thrift_number(footer, 3, THRIFT_I64, (int64_t)rows);
    thrift_list(footer, 4, THRIFT_STRUCT, (rows + GROUP_ROWS - 1) / GROUP_ROWS);
    for (size_t first = 0; ok && first < rows; first += GROUP_ROWS)
        ok = write_group(&writing, first, RTL_MIN(rows - first, (size_t)GROUP_ROWS), err);
    thrift_binary(footer, 6, rtl_span_of("rtl version " RTL_VERSION " (build 0)"));
    describe_orders(footer, columns);
    thrift_end(footer);
    bytes_put(footer, &(uint32_t){(uint32_t)footer->count}, sizeof(uint32_t));
    bytes_put(footer, MAGIC, strlen(MAGIC));
    if ((ok = ok && (!footer->out_of_memory || rtl_fail_memory(err))))
        rtl_output_bytes(out, footer->items, footer->count);
    free(footer->items);
    free(writing.values);
    return ok;
}
