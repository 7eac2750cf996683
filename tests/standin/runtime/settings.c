/* The releases, and the settings that choose among them. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

/* The ext sizes of 7.1 and 7.13 are guesses between those of 7.0 and 10, which are known. */
static const struct release releases[] = {
    {"5.5", 505, 1, 1, 1, 0, 51, ONE_AT_A_TIME},
    {"5.7", 507, 1, 1, 1, 0, 55, ONE_AT_A_TIME},
    {"7.0", 700, 3, 2, 2, 7, 74, ONE_AT_A_TIME},
    {"7.1", 701, 3, 2, 2, 7, 74, BATCH_IN_PLACE},
    {"7.13", 713, 3, 2, 2, 12, 79, BATCH_STAGED},
    {"10", 1000, 3, 2, 2, 0x12, 91, BATCH_STAGED},
    {"future", 9900, 4, 3, 3, 0, 91, BATCH_STAGED},
    {"future-core", 9900, 3, 3, 2, 0x12, 91, BATCH_STAGED},
    {"future-ext", 9900, 3, 2, 3, 0, 91, BATCH_STAGED},
};

static struct settings chosen;

static const char *setting(const char *name, const char *fallback)
{
    const char *text = getenv(name);
    return text && *text ? text : fallback;
}

static void read_settings(void)
{
    const char *name = setting("STANDIN_RELEASE", "10");
    for (size_t i = 0; i < COUNT(releases); i++)
        if (strcmp(releases[i].name, name) == 0)
            chosen.release = &releases[i];
    if (!chosen.release)
        violation("STANDIN_RELEASE: there is no release %s", name);
    chosen.system_hz = strtoull(setting("STANDIN_SYSTEM_HZ", "1000000000"), NULL, 10);
    if (!chosen.system_hz)
        violation("STANDIN_SYSTEM_HZ must be a positive number");
    chosen.gpu_name = setting("STANDIN_GPU", "gfx942");
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &chosen;
}

bool release_from(unsigned number)
{
    return settings()->release->number >= number;
}
