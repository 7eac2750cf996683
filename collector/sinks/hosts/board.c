/* A folder in which a job's collectors and `rtl ctl` leave word for each other. */
#include "collector/sinks/hosts/board.h"

#include "base/span.h"
#include "io/draft.h"
#include "spool/system.h"
#include "text/escape.h"

#include <dirent.h>
#include <math.h>

enum { LARGEST_FILE = 16 << 20, PATH_BYTES = PATH_MAX + NAME_MAX + 2 };

static int64_t microseconds(struct timespec time)
{
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int64_t board_date_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return microseconds(now);
}

bool board_write(const char *folder, const char *name, const cJSON *document, struct rtl_error *err)
{
    char path[PATH_BYTES], *text = document ? cJSON_PrintUnformatted(document) : NULL;
    struct rtl_draft draft = {0};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const bool ok = (text || rtl_fail_memory(err)) && rtl_draft_begin(&draft, path, NULL, err) &&
                    (dprintf(draft.fd, "%s\n", text) > 0 || rtl_fail_errno(err, "%s", path)) &&
                    rtl_draft_commit(&draft, err);
    rtl_draft_discard(&draft);
    free(text);
    return ok;
}

/* Root, as in a container, also heeds whoever has made the folder, but nobody else who can write
 * there. */
static bool is_heeded(uid_t writer, int folder)
{
    struct stat status;
    return writer == geteuid() || !writer ||
           (!geteuid() && fstat(folder, &status) == 0 && writer == status.st_uid);
}

static cJSON *read_in(int folder, const char *name)
{
    const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat file;
    if (fd < 0)
        return NULL;
    char *text = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= LARGEST_FILE &&
                         is_heeded(file.st_uid, folder)
                     ? malloc((size_t)file.st_size + 1)
                     : NULL;
    cJSON *document = text && read(fd, text, (size_t)file.st_size) == file.st_size
                          ? cJSON_ParseWithLength(text, (size_t)file.st_size)
                          : NULL;
    if (cJSON_IsObject(document))
        cJSON_AddNumberToObject(document, "written_us", (double)microseconds(file.st_mtim));
    free(text);
    close(fd);
    return document;
}

/* Opening the folder makes NFS check what it has cached of it. */
cJSON *board_read(const char *folder, const char *name)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    cJSON *document = read_in(fd, name);
    close(fd);
    return document;
}

bool board_ask(const char *folder, const char *name, cJSON *request, struct board_request *posted,
               struct rtl_error *err)
{
    cJSON *there = board_read(folder, name);
    const int64_t date_us = board_date_us(), next = board_number(there, "id", 0) + 1;
    cJSON_Delete(there);
    posted->id = RTL_MAX(date_us, next);
    rtl_document_add_integer(request, "id", posted->id);
    const bool ok = board_write(folder, name, request, err);
    there = board_read(folder, name);
    posted->written_us = board_number(there, "written_us", date_us);
    cJSON_Delete(there);
    cJSON_Delete(request);
    return ok;
}

void board_read_members(const char *folder, cJSON *members)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        cJSON *member = rtl_span_starts(rtl_span_of(entry->d_name), BOARD_MEMBER_PREFIX) &&
                                rtl_has_suffix(entry->d_name, ".json")
                            ? read_in(dirfd(listing), entry->d_name)
                            : NULL;
        if (!cJSON_IsArray(cJSON_GetObjectItem(member, "ranks")) ||
            !cJSON_AddItemToArray(members, member))
            cJSON_Delete(member);
    }
    if (listing)
        closedir(listing);
}

int64_t board_number(const cJSON *object, const char *key, int64_t otherwise)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    /* One that we have added ourselves is raw text. */
    const double value =
        cJSON_IsRaw(item) ? strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
    return fabs(value) < 0x1p53 ? (int64_t)value : otherwise;
}

const char *board_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

bool board_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(cJSON_GetObjectItem(object, key));
}
