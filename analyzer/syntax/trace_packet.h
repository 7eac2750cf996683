/* The field numbers of Perfetto's TracePacket, for its reader and its exporter. */
#ifndef RTL_SYNTAX_TRACE_PACKET_H
#define RTL_SYNTAX_TRACE_PACKET_H

enum { TRACE_PACKET = 1 };
enum {
    PACKET_FTRACE = 1,
    PACKET_CHROME_EVENTS = 5,
    PACKET_SNAPSHOT = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_STATS = 35,
    PACKET_CLEARED = 41,
    PACKET_AFTER_LOSS = 42,
    PACKET_THREAD = 44,
    PACKET_DEFLATED = 50,
    PACKET_RENDER_STAGE = 53,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
    PACKET_PERF_SAMPLE = 66,
    PACKET_SERVICE = 69,
    PACKET_ZSTD = 133,
};
enum { FLAG_CLEARED = 1, FLAG_NEEDS_STATE = 2 };
enum { BUILTIN_CLOCK_BOOTTIME = 6 };
enum { CHROME_METADATA = 2, METADATA_NAME = 1, METADATA_TEXT = 2 };

/* Names of metadata. The format has no end of its own, so a cut between packets would not show. */
#define PACKET_BEGIN_MARK "rtl_begin"
#define PACKET_END_MARK "rtl_end" /* its text is the trace's shortfall, or empty */

#endif
