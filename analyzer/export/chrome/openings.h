/* How rtl's Chrome JSON begins. It knows its own files by this, so it never changes. */
#ifndef RTL_EXPORT_CHROME_OPENINGS_H
#define RTL_EXPORT_CHROME_OPENINGS_H

/* Every record opens with a comma, so the first is one that changes nothing. */
#define RTL_CHROME_OPENING                                                   \
    "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":" \
    "\"process_sort_index\",\"pid\":0,\"tid\":0,\"args\":{\"sort_index\":0}}"
#define RTL_FUSION_OPENING "{\"generator\":\"rtl\",\"traceEvents\":["

#endif
