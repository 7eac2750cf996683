/* One line on the program's stderr. It uses no heap and no stdio lock, and keeps errno. */
#ifndef RTL_TRACER_LOG_H
#define RTL_TRACER_LOG_H

enum { LOG_LINE_BYTES = 1024 };

/* A line that is too long is cut. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
