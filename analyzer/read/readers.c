/* Every input format, in the order in which they are tried: a run's fullest format first. */
#include "base/list.h"
#include "read/reader.h"

RTL_LIST(struct rtl_reader, rtl_readers, rtl_rpd_reader, rtl_rocpd_reader,
         rtl_rocprof_database_reader, rtl_nsys_database_reader, rtl_rocprofv3_json_reader,
         rtl_nsys_json_reader, rtl_rocprofv3_csv_reader, rtl_rocprofv2_csv_reader,
         rtl_snapshot_reader, rtl_xplane_reader, rtl_perfetto_reader, rtl_chrome_reader,
         rtl_rocprof_csv_reader, rtl_late_chrome_reader, rtl_partial_csv_reader);
