/* Where work came from: call stacks, and the calls of math libraries. The trace lists each once. */
#ifndef RTL_MODEL_SITES_H
#define RTL_MODEL_SITES_H

#include "base/strtab.h"

enum rtl_language { RTL_NO_LANGUAGE, RTL_NATIVE, RTL_PYTHON, RTL_LANGUAGES };

extern const char *const rtl_language_names[RTL_LANGUAGES];

/* A place in the code. Readers make one with model/locations.h. */
struct rtl_location {
    rtl_str name; /* as it is shown: "forward (model.py:12)" */
    rtl_str function, file;
    rtl_str module;        /* the program or library of native code */
    rtl_str operator_name; /* PyTorch's, if the function is one: "aten::mm" */
    uint32_t line;
    uint16_t language; /* enum rtl_language */
    uint16_t is_own;   /* the user's code, and not an installed package's */
};

/* One call in a stack. It is listed after its caller, which is 0 for the outermost. */
struct rtl_frame {
    uint32_t location, caller;
};

/* Of rocBLAS, hipBLAS, hipBLASLt or MIOpen. docs/database.md has the arguments. */
struct rtl_library_call {
    rtl_str function;
    rtl_str dims, types, strides, values; /* JSON lists, like an operator's inputs */
    rtl_str command;                      /* that runs it in the library's own benchmark */
};

struct rtl_site {
    uint32_t frame; /* the innermost */
    uint32_t library_call;
    uint32_t continues; /* it is not the first launch of that call */
};

struct rtl_trace;

/* Each finds or adds an entry, as those of model/trace.h do. An empty site is 0. */
uint32_t rtl_trace_location(struct rtl_trace *trace, const struct rtl_location *location);
uint32_t rtl_trace_frame(struct rtl_trace *trace, uint32_t location, uint32_t caller);
uint32_t rtl_trace_library_call(struct rtl_trace *trace, const struct rtl_library_call *call);
uint32_t rtl_trace_site(struct rtl_trace *trace, const struct rtl_site *site);

/* The pointer lasts until a location is added. */
const struct rtl_location *rtl_frame_location(const struct rtl_trace *trace, uint32_t frame);

/* The innermost frame of the user's own code; or, with packages, the innermost with a line. */
uint32_t rtl_charged_frame(const struct rtl_trace *trace, uint32_t frame, bool with_packages);

/* `frame` or the nearest above it that tells a person much: Python's, the user's or an operator. */
uint32_t rtl_telling_frame(const struct rtl_trace *trace, uint32_t frame);

/* Those frames, or all if there is none, from the innermost and one to a line. */
rtl_str rtl_stack_text(struct rtl_trace *trace, uint32_t frame);

/* "model.py:12 in forward", or else its name. */
rtl_str rtl_line_name(struct rtl_trace *trace, uint32_t location);

/* "rocblas_sgemm [[1, 64, 32], ...] ["float", ...]"; 0 for none. */
rtl_str rtl_library_call_text(struct rtl_trace *trace, uint32_t call);

/* PyTorch's own operators, without "aten::". Also true for the in-place twin of one. */
bool rtl_is_aten_name(const char *name, size_t size);

#endif
