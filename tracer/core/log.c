/* One line on the program's stderr. */
#include "core/log.h"

#include "core/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void log_line(const char *format, ...)
{
    struct detour detour = detour_begin();
    char line[LOG_LINE_BYTES];
    size_t length = (size_t)snprintf(line, sizeof line, "rtl[%d]: ", getpid());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length] = '\n';
    while (write(STDERR_FILENO, line, length + 1) < 0 && errno == EINTR)
        continue;
    detour_end(detour);
}
