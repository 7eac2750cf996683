/* Tells what a place in the code is: the user's own, a package's, or one of PyTorch's operators. */
#include "model/locations.h"

#include "base/span.h"
#include "text/number.h"

/* Each list has its words between spaces. */
static const char installed_folders[] =
    "/site-packages/ /dist-packages/ /usr/lib/ /usr/lib64/ /usr/include/ /opt/rocm /lib/python3. "
    "/include/c++/ /include/hip/ /torchinductor_ /.triton/ ";
/* Conda and wheels put these anywhere. */
static const char installed_modules[] =
    "ld-linux libMIOpen libamdhip64 libc. libc10 libffi libgcc_s libgomp libhipblas libhipfft "
    "libhiprand libhipsolver libhipsparse libhsa-runtime libomp libpthread libpython librccl "
    "librocblas librocfft librocrand librocsolver librocsparse libstdc++ libtorch python3 ";
/* PyTorch's profiler cuts the folders of sys.path off a file's name. */
static const char installed_packages[] =
    "<built-in <eval_with_key <frozen accelerate/ aiter/ apex/ asyncio/ concurrent/ contextlib.py "
    "dataclasses.py datasets/ deepspeed/ diffusers/ einops/ enum.py flash_attn/ functools.py "
    "importlib/ lightning/ logging/ multiprocessing/ numpy/ peft/ pytorch_lightning/ queue.py ray/ "
    "runpy.py sglang/ threading.py timm/ torch/ torchaudio/ torchvision/ tqdm/ transformer_engine/ "
    "transformers/ triton/ typing.py vllm/ xformers/ ";
static const char generated_functions[] = "_start std:: __gnu_cxx:: ";

static bool fits_any(const char *text, const char *words, bool is_at_start)
{
    for (size_t size; (size = strcspn(words, " ")); words += size + 1)
        if (is_at_start ? strncmp(text, words, size) == 0
                        : memmem(text, strlen(text), words, size) != NULL)
            return true;
    return false;
}

static bool is_own(const struct rtl_trace *trace, const struct rtl_location *location)
{
    const char *file = rtl_trace_text(trace, location->file),
               *module = rtl_trace_text(trace, location->module),
               *function = rtl_trace_text(trace, location->function);
    if (fits_any(file, installed_folders, false))
        return false;
    if (location->language == RTL_PYTHON)
        return *file && !fits_any(file, installed_packages, true);
    return *module && strncmp(module, "/lib", strlen("/lib")) != 0 &&
           !fits_any(module, installed_folders, false) &&
           !fits_any(basename(module), installed_modules, true) &&
           !fits_any(function, generated_functions, true) && !strstr(function, "__device_stub__");
}

static struct rtl_span class_between(struct rtl_span function, const char *start, const char *end)
{
    return rtl_span_starts(function, start) && rtl_span_ends(function, end) &&
                   function.size > strlen(start) + strlen(end)
               ? (struct rtl_span){function.data + strlen(start),
                                   function.size - strlen(start) - strlen(end)}
               : (struct rtl_span){0};
}

/* An overload's class has "_" and that overload's name after the operator's. */
static rtl_str aten_operator(struct rtl_trace *trace, struct rtl_span class)
{
    size_t size = class.size;
    while (size &&
           ((size < class.size && class.data[size] != '_') || !rtl_is_aten_name(class.data, size)))
        size--;
    return rtl_trace_format(trace, "aten::%.*s", (int)(size ? size : class.size), class.data);
}

static rtl_str operator_of(struct rtl_trace *trace, struct rtl_span function)
{
    struct rtl_span class = class_between(function, "at::_ops::", "::call");
    class = class.size ? class : class_between(function, "at::_ops::", "::redispatch");
    if (class.size)
        return aten_operator(trace, class);
    class = class_between(function, "torch::autograd::generated::", "::apply");
    if (!class.size && rtl_span_is(function, "torch::autograd::AccumulateGrad::apply"))
        class = class_between(function, "", "::apply");
    return class.size ? rtl_trace_intern(trace, class.data, class.size) : 0;
}

static rtl_str name_of(struct rtl_trace *trace, const struct rtl_location *location)
{
    const char *function = rtl_trace_text(trace, location->operator_name ? location->operator_name
                                                                         : location->function);
    if (location->operator_name || !(location->line || location->module))
        return rtl_trace_string(trace, function);
    return location->line ? rtl_trace_format(trace, "%s (%s:%u)", function,
                                             rtl_trace_text(trace, location->file), location->line)
                          : rtl_trace_format(trace, "%s (%s)", function,
                                             basename(rtl_trace_text(trace, location->module)));
}

uint32_t rtl_add_location(struct rtl_trace *trace, struct rtl_location location)
{
    if (!location.operator_name)
        location.operator_name =
            operator_of(trace, rtl_span_of(rtl_trace_text(trace, location.function)));
    location.is_own = !location.operator_name && is_own(trace, &location);
    location.name = location.name ? location.name : name_of(trace, &location);
    return rtl_trace_location(trace, &location);
}

uint32_t rtl_add_named_location(struct rtl_trace *trace, rtl_str name)
{
    struct rtl_location location = {name, .function = name};
    const char *text = rtl_trace_text(trace, name), *end = strstr(text, "): "),
               *open = end ? memrchr(text, '(', (size_t)(end - text)) : NULL;
    int64_t line;
    if (open && rtl_parse_integer(rtl_span_between(open + 1, end), &line) && line >= 0 &&
        line <= UINT32_MAX) {
        location.function = rtl_trace_string(trace, end + strlen("): "));
        location.file = rtl_trace_intern(trace, text, (size_t)(open - text));
        location.line = (uint32_t)line;
        location.language = RTL_PYTHON;
    }
    return rtl_add_location(trace, location);
}
