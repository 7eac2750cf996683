/* rocprofv3's keys in the names of outputs, such as %pid% and {rank}. */
#include "launch/placeholders.h"

#include "base/array.h"
#include "base/span.h"
#include "spool/settings.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

struct placeholders placeholders_for(int64_t pid, char **command)
{
    return (struct placeholders){pid, command, time(NULL), spool_rank_of_process()};
}

/* So that it stays one part of a path. */
static void put_flat(FILE *file, const char *text)
{
    for (; text && *text; text++)
        fputc(*text == '/' || isspace((unsigned char)*text) ? '_' : *text, file);
}

/* "./app" gives "app", and no hidden file. */
static void put_word(FILE *file, const char *word)
{
    put_flat(file, word + strspn(word, "./_ "));
}

static void put_words(FILE *file, char **words, bool follow_another)
{
    for (char **word = words; *word; word++) {
        if (word > words || follow_another)
            fputc('_', file);
        put_word(file, *word);
    }
}

static int count_siblings(void)
{
    char path[64];
    int count = 0;
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
    FILE *file = fopen(path, "re");
    for (int c; file && (c = fgetc(file)) != EOF;)
        count += c == ' ';
    if (file)
        fclose(file);
    return RTL_MAX(count, 1);
}

/* rocprofv3 becomes the command, so the command's parent and siblings are ours. */
static bool find_number(const struct placeholders *values, struct rtl_span key, int64_t *number)
{
    const bool ranked = values->rank.rank != SPOOL_NO_RANK;
    const struct {
        const char *key;
        int64_t value;
    } numbers[] = {
        {"pid", values->pid},
        {"ppid", getppid()},
        {"pgid", getpgrp()},
        {"psid", getsid(0)},
        {"psize", rtl_span_is(key, "psize") ? count_siblings() : 0},
        {"rank", ranked ? values->rank.rank : 0},
        {"size", RTL_MAX(values->rank.size, 1)},
        {"nid", ranked ? values->rank.rank : values->pid},
    };
    for (size_t i = 0; i < RTL_COUNT(numbers); i++) {
        if (rtl_span_is(key, numbers[i].key)) {
            *number = numbers[i].value;
            return true;
        }
    }
    return false;
}

static bool put_command_key(FILE *file, char **command, struct rtl_span key)
{
    if (rtl_span_is(key, "argv") || rtl_span_is(key, "args")) {
        put_words(file, command + rtl_span_is(key, "args"), false);
    } else if (rtl_span_is(key, "tag") || rtl_span_is(key, "argt")) {
        put_flat(file, basename(command[0]));
        if (rtl_span_is(key, "argt"))
            put_words(file, command + 1, true);
    } else if (key.size > 3 && rtl_span_starts(key, "arg") &&
               strspn(key.data + 3, "0123456789") == key.size - 3) {
        for (unsigned long index = strtoul(key.data + 3, NULL, 10); index && *command; index--)
            command++;
        put_word(file, *command ? *command : "");
    } else {
        return false;
    }
    return true;
}

bool placeholders_take_all_arguments(const char *pattern)
{
    static const char *const keys[] = {"%argv%", "%args%", "%argt%", "{argv}", "{args}", "{argt}"};
    for (size_t i = 0; i < RTL_COUNT(keys); i++)
        if (strstr(pattern, keys[i]))
            return true;
    return false;
}

static bool put_key(FILE *file, const struct placeholders *values, struct rtl_span key)
{
    char text[PATH_MAX] = "";
    int64_t number;
    struct tm local;
    if (find_number(values, key, &number)) {
        fprintf(file, "%" PRId64, number);
    } else if (rtl_span_is(key, "hostname")) {
        gethostname(text, sizeof text - 1);
        put_flat(file, text);
    } else if (rtl_span_is(key, "job")) {
        put_flat(file, spool_variable("SLURM_JOB_ID") ? spool_variable("SLURM_JOB_ID") : "0");
    } else if (rtl_span_is(key, "cwd")) {
        fputs(getcwd(text, sizeof text) ? text : ".", file);
    } else if (rtl_span_is(key, "launch_date") || rtl_span_is(key, "launch_time")) {
        if (localtime_r(&values->launched, &local))
            strftime(text, sizeof text, rtl_span_ends(key, "date") ? "%F" : "%F_%H.%M", &local);
        fputs(text, file);
    } else {
        return values->command[0] && put_command_key(file, values->command, key);
    }
    return true;
}

/* These three return the size of the placeholder that they replaced at `at`, or 0. */
static size_t replace_variable(FILE *file, const char *at)
{
    static const char *const openings[] = {"%env{", "%ENV{", "$env{", "$ENV{", "%q{"};
    const char *end = strchr(at, '}');
    for (size_t i = 0; end && i < RTL_COUNT(openings); i++) {
        const size_t size = strlen(openings[i]);
        if (strncmp(at, openings[i], size) != 0)
            continue;
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%.*s", (int)(end - at - (ptrdiff_t)size), at + size);
        put_flat(file, getenv(name));
        return (size_t)(end + 1 - at) + (at[0] == '%' && at[1] != 'q' && end[1] == '%');
    }
    return 0;
}

static size_t replace_long_key(FILE *file, const struct placeholders *values, const char *at)
{
    const char *end = *at == '%' || *at == '{' ? strchr(at + 1, *at == '%' ? '%' : '}') : NULL;
    return end && put_key(file, values, rtl_span_between(at + 1, end)) ? (size_t)(end + 1 - at) : 0;
}

static size_t replace_short_key(FILE *file, const struct placeholders *values, const char *at)
{
    static const char *const keys[] = {"hostname", "pid", "job", "rank", "size"};
    if (at[0] == '%' && at[1] == '%') {
        fputc('%', file);
        return 2;
    }
    for (size_t i = 0; at[0] == '%' && i < RTL_COUNT(keys); i++)
        if (at[1] == keys[i][0] && put_key(file, values, rtl_span_of(keys[i])))
            return 2;
    return 0;
}

bool placeholders_expand(const struct placeholders *values, const char *pattern,
                         char path[PATH_MAX], struct rtl_error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return rtl_fail_memory(err);
    for (const char *at = pattern; *at;) {
        size_t taken = replace_variable(file, at);
        taken = taken ? taken : replace_long_key(file, values, at);
        taken = taken ? taken : replace_short_key(file, values, at);
        if (!taken)
            fputc(*at++, file);
        at += taken;
    }
    bool ok = (fclose(file) == 0 || rtl_fail_memory(err)) &&
              (size < PATH_MAX || rtl_fail(err, "%.200s...: the path is too long", text));
    if (ok)
        memcpy(path, text, size + 1);
    free(text);
    return ok;
}
