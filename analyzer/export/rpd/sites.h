/* Writes a trace's call sites to the tables of sites.sql. A row's id is its index in the trace. */
#ifndef RTL_EXPORT_RPD_SITES_H
#define RTL_EXPORT_RPD_SITES_H

#include "export/rpd/writer.h"
#include "model/trace.h"

bool rtl_rpd_has_sites(struct rtl_rpd_writer *writer);
/* Those that the file lacks, and the tables with the first. */
void rtl_rpd_add_sites(struct rtl_rpd_writer *writer, struct rtl_trace *trace);

#endif
