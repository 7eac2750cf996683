/* What the collectors of a hung job have left for each other in a shared folder. */
#include "targets.h"

#include "collector/sinks/hosts/verdict.h"

#include <stdlib.h>

void fuzz_members(struct rtl_span bytes)
{
    cJSON *members = cJSON_ParseWithLength(bytes.data, bytes.size);
    FILE *file = fopen("/dev/null", "we");
    if (!file)
        abort();
    verdict_print(file, members, bytes.size % 2);
    fclose(file);
    cJSON_Delete(members);
}
