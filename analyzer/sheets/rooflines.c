/* Whether it is worth looking for rooflines. */
#include "sheets/rooflines.h"

#include "model/fields.h"

/* Bare ranges count as operators, but no model knows them, and their tree takes long to build. */
bool rtl_may_have_rooflines(const struct rtl_sheet_input *input)
{
    const struct rtl_trace *trace = input->trace;
    bool has_shapes = input->options->pytorch.capture_folder || trace->sites.count > 1;
    for (size_t i = 0; !has_shapes && i < trace->slices.count; i++)
        has_shapes = trace->slices.items[i].flags & RTL_SLICE_OPERATOR ||
                     rtl_text_field(rtl_slice_fields(trace, &trace->slices.items[i]),
                                    RTL_MEANS_OPERATOR_NAME);
    return input->has_operators && has_shapes;
}
