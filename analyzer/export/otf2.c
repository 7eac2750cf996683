/* An archive is NAME.otf2, NAME.def and the folder NAME. It is made aside, and then moved in. */
#include "export/export.h"
#include "io/draft.h"
#include "text/escape.h"

#ifdef RTL_HAVE_OTF2
#include "export/otf2/archive.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The anchor, which readers open, is moved last. */
enum { FOLDER, DEFINITIONS, ANCHOR, PARTS };

static const char *const endings[PARTS] = {"", ".def", ".otf2"};

struct part {
    const char *path, *made, *earlier;
    bool set_aside, moved;
};

static bool is_location_file(const char *name)
{
    const char *ending = name + strspn(name, "0123456789");
    return ending > name && (strcmp(ending, ".evt") == 0 || strcmp(ending, ".def") == 0);
}

static bool holds_only_locations(const char *path)
{
    DIR *folder = opendir(path);
    bool only = folder != NULL;
    for (const struct dirent *entry; only && (entry = readdir(folder));)
        only = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
               is_location_file(entry->d_name);
    if (folder)
        closedir(folder);
    return only;
}

/* The user named only the anchor, so the other two are replaced only as parts of its archive. */
static bool check_parts(const struct part *parts, const char *input, struct rtl_error *err)
{
    bool has_anchor = access(parts[ANCHOR].path, F_OK) == 0;
    for (int i = 0; i < PARTS; i++) {
        struct stat status;
        if (!rtl_check_not_input(parts[i].path, input, err))
            return false;
        if (lstat(parts[i].path, &status) != 0)
            continue;
        if (!has_anchor ||
            !(i == FOLDER ? S_ISDIR(status.st_mode) && holds_only_locations(parts[i].path)
                          : S_ISREG(status.st_mode)))
            return rtl_fail(err, "%s: is in the way of the archive %s; name another to write",
                            parts[i].path, parts[ANCHOR].path);
    }
    return true;
}

/* An earlier archive goes into the draft, which is then discarded; after a failure it is put back.
 */
static bool move_in(struct part *parts, struct rtl_error *err)
{
    bool ok = true;
    for (int i = PARTS - 1; ok && i >= 0; i--) {
        rtl_copy_access(parts[i].path, parts[i].made);
        parts[i].set_aside = rename(parts[i].path, parts[i].earlier) == 0;
        ok = parts[i].set_aside || errno == ENOENT;
    }
    for (int i = 0; ok && i < PARTS; i++)
        ok = parts[i].moved = rename(parts[i].made, parts[i].path) == 0;
    if (ok)
        return true;
    rtl_error_set_errno(err, "%s: cannot write", parts[ANCHOR].path);
    for (int i = 0; i < PARTS; i++) {
        if (parts[i].moved)
            rename(parts[i].path, parts[i].made);
        if (parts[i].set_aside)
            rename(parts[i].earlier, parts[i].path);
    }
    return false;
}

static bool write_in_draft(struct rtl_trace *trace, const struct rtl_export_options *options,
                           const char *draft, struct rtl_arena *arena, struct rtl_error *err)
{
    const char *path = options->path;
    int stem = (int)(strlen(path) - (rtl_has_suffix(path, ".otf2") ? strlen(".otf2") : 0));
    struct part parts[PARTS] = {0};
    if (!stem || path[stem - 1] == '/')
        return rtl_fail(err, "%s: an archive needs a name, as in run.otf2", path);
    for (int i = 0; i < PARTS; i++) {
        parts[i].path = rtl_arena_format(arena, "%.*s%s", stem, path, endings[i]);
        parts[i].made = rtl_arena_format(arena, "%s/new%s", draft, endings[i]);
        parts[i].earlier = rtl_arena_format(arena, "%s/earlier%s", draft, endings[i]);
        if (!parts[i].path || !parts[i].made || !parts[i].earlier)
            return rtl_fail_memory(err);
    }
    if (!check_parts(parts, trace->path, err) ||
        !otf2_write_archive(trace, draft, "new", options, err))
        return false;
    /* A signal's handler would remove the draft with half of either archive in it. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool ok = move_in(parts, err);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (int i = PARTS - 1; ok && i >= 0; i--)
        ok = rtl_export_list_file(options, parts[i].path) || rtl_fail_memory(err);
    return ok;
}

static bool write_otf2(struct rtl_trace *trace, const struct rtl_export_options *options,
                       struct rtl_error *err)
{
    if (strcmp(options->path, "-") == 0 || rtl_has_suffix(options->path, ".gz"))
        return rtl_fail(err, "%s: an OTF2 archive is several plain files; name one as in run.otf2",
                        options->path);
    struct rtl_draft draft;
    struct rtl_arena arena = {0};
    bool ok = rtl_draft_begin_folder(&draft, options->path, err) &&
              write_in_draft(trace, options, draft.temporary, &arena, err);
    rtl_draft_discard(&draft);
    rtl_arena_free(&arena);
    return ok;
}
#else
static bool write_otf2(struct rtl_trace *trace, const struct rtl_export_options *options,
                       struct rtl_error *err)
{
    (void)trace;
    return rtl_fail(err, "%s: this rtl was built without libotf2; install OTF2 3 and build again",
                    options->path);
}
#endif

static enum rtl_existing classify_anchor(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    (void)kind;
    return !rtl_span_starts(found->head, "\003BOTF2") ? RTL_OTHER_FILE
           : rtl_span_has(found->head, "rtl ")        ? RTL_OUR_FILE
                                                      : RTL_SAME_KIND;
}

/* An archive's other parts go with its anchor. */
static enum rtl_existing classify_otf2(const char *path, char deciding_path[PATH_MAX])
{
    static const char *const others[] = {".def", ""};
    const int stem = (int)(strlen(path) - (rtl_has_suffix(path, ".otf2") ? strlen(".otf2") : 0));
    char anchor[PATH_MAX];
    snprintf(anchor, sizeof anchor, "%.*s.otf2", stem, path);
    if (access(anchor, F_OK) == 0)
        return rtl_classify_existing(anchor, &(struct rtl_file_kind){.classify = classify_anchor},
                                     deciding_path);
    for (size_t i = 0; stem && path[stem - 1] != '/' && i < RTL_COUNT(others); i++) {
        snprintf(deciding_path, PATH_MAX, "%.*s%s", stem, path, others[i]);
        if (access(deciding_path, F_OK) == 0)
            return RTL_OTHER_FILE;
    }
    return RTL_NO_FILE;
}

const struct rtl_exporter rtl_exporter_otf2 = {
    .name = "otf2",
    .description = "an OTF2 archive, for Vampir",
    .extensions = {"_results.otf2", ".otf2"},
    .has_no_arrows = true,
    .has_tracks = true,
    .kind = {"part of an OTF2 archive", "_results.otf2", .classify_set = classify_otf2},
    .write = write_otf2,
};
