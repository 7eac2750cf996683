/* What people hand over in place of a trace, and what to tell them. */
#include "read/file.h"

struct foreign_kind {
    size_t offset;
    const char *magic;
    const char *advice;
};

static const struct foreign_kind foreign_kinds[] = {
    {0, "NVIDIA Tegra Profiler Report",
     "is an Nsight Systems report, which only nsys can read; run `nsys export --type=sqlite` on "
     "it"},
    {0, "version https://git-lfs", "is a Git LFS pointer, not the file itself; run `git lfs pull`"},
    {0, "PK\3\4",
     "is a zip archive or a workbook, not a trace; unpack it, or save the sheet as CSV"},
    {257, "ustar", "is a tar archive; unpack it and give its folder or a file from it"},
    {0, "\3757zXZ", "is compressed with xz; unpack it, or pipe it in: `xz -dc FILE | rtl ... -`"},
    {0, "BZh", "is compressed with bzip2; unpack it, or pipe it in: `bzip2 -dc FILE | rtl ... -`"},
    {0, "\177ELF", "is a program, not a trace; record one with `rtl trace`"},
    {2, "OTF2", "is an OTF2 archive, which rtl does not read; record in another format"},
    {0, "\211HDF", "is an HDF5 file; export the Nsight Systems report with `--type=sqlite`"},
    {0, "```", "starts with a Markdown fence; remove the lines of ``` around the trace"},
    {0, "//", "starts with a comment, which JSON does not allow; remove it"},
    {0, "<", "is HTML or XML, not a trace; if it was downloaded, fetch the raw file"},
    {0, ",{",
     "is not JSON: it starts with a comma, as the piece that rocprof leaves when it fails "
     "does; record the trace again"},
};

bool rtl_file_explain(const struct rtl_file *file, struct rtl_error *err)
{
    struct rtl_span head = rtl_input_window(file->input);
    if (file->database)
        return rtl_fail(err, "is an SQLite database, but has no tables of a trace (RPD, rocpd, "
                             "rocprof or Nsight Systems)");
    if (file->input->cut_off)
        return rtl_fail(err, "is cut off before its first event; copy or record it again");
    if (rtl_span_trim(head).size == 0)
        return rtl_fail(err, "is empty");
    for (size_t i = 0; i < RTL_COUNT(foreign_kinds); i++) {
        const struct foreign_kind *kind = &foreign_kinds[i];
        if (head.size > kind->offset &&
            rtl_span_starts(rtl_span_between(head.data + kind->offset, file->input->end),
                            kind->magic))
            return rtl_fail(err, "%s", kind->advice);
    }
    return rtl_fail(err, "is not a trace that rtl knows: not a trace database, Chrome or rocprofv3 "
                         "JSON, a rocprof CSV, a Perfetto trace, an XPlane or a memory snapshot");
}
