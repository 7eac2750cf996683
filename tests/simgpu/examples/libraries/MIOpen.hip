/* A grouped convolution and its gradients through MIOpen: "singly", or from a "graph" too. */
#include "hip_util.h"

#include <miopen/miopen.h>

#define CHECK_MIOPEN(call) check_zero(call, #call)

static miopenTensorDescriptor_t new_tensor(int n, int c, int h, int w)
{
    miopenTensorDescriptor_t tensor;
    CHECK_MIOPEN(miopenCreateTensorDescriptor(&tensor));
    CHECK_MIOPEN(miopenSet4dTensorDescriptor(tensor, miopenFloat, n, c, h, w));
    return tensor;
}

int main(int, char **argv)
{
    const size_t bytes = 16 << 20;
    const hipStream_t stream = new_stream();
    const miopenTensorDescriptor_t x = new_tensor(2, 8, 20, 16), w = new_tensor(6, 4, 3, 5),
                                   y = new_tensor(2, 6, 10, 16);
    void *input, *filter, *output, *room;
    miopenHandle_t handle;
    miopenConvolutionDescriptor_t settings;
    miopenConvSolution_t forward, to_input, to_filter;
    size_t count;
    for (void **memory : {&input, &filter, &output, &room})
        CHECK(hipMalloc(memory, bytes));
    CHECK_MIOPEN(miopenCreateWithStream(&handle, stream));
    CHECK_MIOPEN(miopenCreateConvolutionDescriptor(&settings));
    CHECK_MIOPEN(miopenInitConvolutionDescriptor(settings, miopenConvolution, 1, 2, 2, 1, 1, 1));
    CHECK_MIOPEN(miopenSetConvolutionGroupCount(settings, 2));
    CHECK_MIOPEN(
        miopenConvolutionForwardGetSolution(handle, w, x, settings, y, 1, &count, &forward));
    CHECK_MIOPEN(
        miopenConvolutionBackwardDataGetSolution(handle, y, w, settings, x, 1, &count, &to_input));
    CHECK_MIOPEN(miopenConvolutionBackwardWeightsGetSolution(handle, y, x, settings, w, 1, &count,
                                                             &to_filter));
    run_singly_or_replayed(stream, argv[1], [&] {
        CHECK_MIOPEN(miopenConvolutionForwardImmediate(handle, w, filter, x, input, settings, y,
                                                       output, room, bytes, forward.solution_id));
        CHECK_MIOPEN(miopenConvolutionBackwardDataImmediate(
            handle, y, output, w, filter, settings, x, input, room, bytes, to_input.solution_id));
        CHECK_MIOPEN(miopenConvolutionBackwardWeightsImmediate(
            handle, y, output, x, input, settings, w, filter, room, bytes, to_filter.solution_id));
    });
    CHECK_MIOPEN(miopenDestroy(handle));
}
