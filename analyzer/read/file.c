/* One opened input and the reader that knows it. */
#include "read/file.h"

#include "read/common/fields.h"

static bool recognises(const struct rtl_reader *reader, const struct rtl_file *file)
{
    if (file->database)
        return reader->recognise_database && reader->recognise_database(file->database);
    return reader->recognise && reader->recognise(file->input);
}

const struct rtl_reader *rtl_file_reader(const struct rtl_file *file, size_t *rank)
{
    for (*rank = 0; rtl_readers[*rank] && !recognises(rtl_readers[*rank], file);)
        ++*rank;
    return rtl_readers[*rank];
}

bool rtl_file_open_unrecognised(struct rtl_file *file, const char *path, struct rtl_error *err)
{
    *file = (struct rtl_file){0};
    return rtl_input_open(path, &file->input, err) &&
           (!rtl_is_database(rtl_input_window(file->input)) ||
            rtl_database_open(file->input, &file->database, err));
}

bool rtl_file_open(struct rtl_file *file, const char *path, struct rtl_error *err)
{
    if (!rtl_file_open_unrecognised(file, path, err))
        return false;
    file->reader = rtl_file_reader(file, &file->rank);
    return true;
}

static bool read_opened(struct rtl_file *file, struct rtl_trace *trace, struct rtl_error *err)
{
    const struct rtl_reader *reader = file->reader;
    if (!reader)
        return rtl_file_explain(file, err);
    trace->format = reader->format;
    bool ok = file->database ? reader->read_database(&file->database, trace, err)
                             : reader->read(file->input, trace, err);
    return ok && rtl_type_events(trace, err);
}

bool rtl_file_read_set(const struct rtl_reader *reader, const char *const *paths, size_t count,
                       struct rtl_trace *trace, struct rtl_error *err)
{
    trace->format = reader->format;
    return reader->read_run(paths, count, trace, err) && rtl_type_events(trace, err);
}

void rtl_file_close(struct rtl_file *file)
{
    rtl_database_close(file->database);
    rtl_input_close(file->input);
    *file = (struct rtl_file){0};
}

bool rtl_file_read_path(const char *path, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_file file;
    bool ok = rtl_file_open(&file, path, err) && read_opened(&file, trace, err);
    rtl_file_close(&file);
    return ok;
}
