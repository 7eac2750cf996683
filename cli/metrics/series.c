/* Writes metrics as Prometheus's text, or gathers them as JSON. */
#include "metrics/series.h"

#include "text/escape.h"

#include <inttypes.h>

enum { NUMBER_BYTES = 40, MOST_OWN_LABELS = 4 };

static void print_label(FILE *file, char before, struct series_label label)
{
    struct rtl_arena arena = {0};
    fprintf(file, "%c%s=\"", before, label.name);
    for (const char *at = rtl_valid_utf8(&arena, label.value); at && *at; at++) {
        if (strchr("\\\"\n", *at))
            fputc('\\', file);
        fputc(*at == '\n' ? 'n' : *at, file);
    }
    fputc('"', file);
    rtl_arena_free(&arena);
}

static void emit(struct series *series, const char *suffix, const struct series_label *labels,
                 size_t count, const char *value)
{
    char name[100];
    snprintf(name, sizeof name, "%s%s", series->name, suffix);
    if (!series->file) {
        cJSON *row = rtl_document_add_object(series->rows, NULL);
        rtl_document_add_text(row, "name", name);
        cJSON *object = rtl_document_add_object(row, "labels");
        for (size_t i = 0; i < count; i++)
            rtl_document_add_text(object, labels[i].name, labels[i].value);
        cJSON_AddRawToObject(row, "value", value);
        return;
    }
    if (series->help)
        fprintf(series->file, "# HELP %s %s\n# TYPE %s %s\n", series->name, series->help,
                series->name, series->type);
    series->help = NULL;
    fputs(name, series->file);
    for (size_t i = 0; i < count; i++)
        print_label(series->file, i ? ',' : '{', labels[i]);
    fprintf(series->file, "%s %s\n", count ? "}" : "", value);
}

static void sample(struct series *series, const char *suffix, const struct series_label *own,
                   const char *value)
{
    struct series_label labels[LABELS_MOST + 3 + MOST_OWN_LABELS];
    const struct job_metrics *job = series->job ? &series->job->metrics.job : NULL;
    char rank[16], gpu[16];
    size_t count = 0;
    for (; job && count < job->labels.count; count++)
        labels[count] =
            (struct series_label){job->labels.items[count].name, job->labels.items[count].value};
    if (job)
        labels[count++] = (struct series_label){"run", job->run};
    if (series->rank >= 0 && snprintf(rank, sizeof rank, "%d", series->rank))
        labels[count++] = (struct series_label){"rank", rank};
    if (series->gpu >= 0 && snprintf(gpu, sizeof gpu, "%d", series->gpu))
        labels[count++] = (struct series_label){"gpu", gpu};
    for (size_t i = 0; i < MOST_OWN_LABELS && own[i].name; i++)
        labels[count++] = own[i];
    emit(series, suffix, labels, count, value);
}

/* Every digit is exact. */
static const char *format(uint64_t value, bool is_time, char text[NUMBER_BYTES])
{
    const uint64_t second = 1000000000;
    int size = is_time ? snprintf(text, NUMBER_BYTES, "%" PRIu64 ".%09" PRIu64, value / second,
                                  value % second)
                       : snprintf(text, NUMBER_BYTES, "%" PRIu64, value);
    while (is_time && text[size - 1] == '0')
        size--;
    text[size - (text[size - 1] == '.')] = '\0';
    return text;
}

static void sample_of(struct series *series, const char *suffix, struct series_label label,
                      uint64_t value, bool is_time)
{
    char text[NUMBER_BYTES];
    sample(series, suffix, (const struct series_label[]){label, {0}}, format(value, is_time, text));
}

void series_count(struct series *series, struct series_label label, uint64_t count)
{
    sample_of(series, "", label, count, false);
}

void series_seconds(struct series *series, struct series_label label, uint64_t ns)
{
    sample_of(series, "", label, ns, true);
}

void series_real(struct series *series, double value)
{
    char text[NUMBER_BYTES];
    snprintf(text, sizeof text, "%.17g", value);
    sample(series, "", &SERIES_PLAIN, text);
}

void series_info(struct series *series, const struct series_label *labels)
{
    sample(series, "", labels, "1");
}

void series_histogram(struct series *series, const struct histogram *histogram,
                      const uint64_t *bounds, bool is_time)
{
    char bound[NUMBER_BYTES];
    uint64_t count = 0;
    for (size_t i = 0; !i || bounds[i - 1]; i++)
        sample_of(
            series, "_bucket",
            (struct series_label){"le", bounds[i] ? format(bounds[i], is_time, bound) : "+Inf"},
            count += histogram->counts[i], false);
    sample_of(series, "_sum", SERIES_PLAIN, histogram->sum, is_time);
    sample_of(series, "_count", SERIES_PLAIN, count, false);
}
