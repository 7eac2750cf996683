/* GPU time by call stack or by operator, as a tree. */
#include "analysis/flame.h"

#include "analysis/overview/places.h"

#define MODULE "nn.Module: "

struct growing {
    struct rtl_flame *flame;
    enum rtl_flame_key key;
    const struct rtl_flame_run *run;
    struct rtl_map of_frames; /* by the innermost frame: 1 + its node */
    struct rtl_map known;     /* by parent and the trace's name: its node */
    struct rtl_map categories, folded_ranges;
    RTL_ARRAY(uint32_t) callers;
};

/* The address in "<built-in method mm of type object at 0x7f3a>" differs between runs, and the
 * number in "nn.Module: Layer_7" between layers that are alike. */
static size_t size_of_shared_part(const char *name)
{
    const char *number = strncmp(name, MODULE, strlen(MODULE)) == 0 ? strrchr(name, '_') : NULL;
    if (number && !number[1 + strspn(number + 1, "0123456789")])
        return (size_t)(number - name);
    const char *address = *name == '<' ? strstr(name, " at 0x") : NULL;
    return address ? (size_t)(address - name) : strlen(name);
}

static uint32_t child_named(struct rtl_flame *flame, uint32_t parent, const char *text,
                            const char *category)
{
    rtl_str name;
    uint64_t *child = rtl_strtab_intern(&flame->names, text, size_of_shared_part(text), &name)
                          ? rtl_map_at(&flame->children, rtl_map_pair(parent, name))
                          : NULL;
    if (child && !*child &&
        RTL_PUSH(&flame->nodes, (struct rtl_flame_node){parent, name, .category = category}))
        *child = flame->nodes.count - 1;
    flame->out_of_memory |= !child || !*child;
    return child ? (uint32_t)*child : 0;
}

static uint32_t child_of(struct growing *growing, uint32_t parent, rtl_str name,
                         const char *category)
{
    const uint64_t key = rtl_map_pair(parent, name);
    uint32_t node = (uint32_t)rtl_map_get(&growing->known, key);
    if (!node) {
        node = child_named(growing->flame, parent, rtl_trace_text(growing->run->trace, name),
                           category);
        growing->flame->out_of_memory |= !rtl_map_put(&growing->known, key, node);
    }
    return node;
}

static uint32_t add_frame(struct growing *growing, uint32_t parent, uint32_t frame)
{
    struct rtl_trace *trace = growing->run->trace;
    const struct rtl_location *at = rtl_frame_location(trace, frame);
    if (at->operator_name)
        return child_of(growing, parent, at->operator_name, "Operator");
    if (growing->key == RTL_FLAME_BY_OPERATOR)
        return parent;
    const rtl_str name =
        growing->run->ignores_lines && at->line
            ? rtl_trace_format(trace, "%s (%s)", rtl_trace_text(trace, at->function),
                               basename(rtl_trace_text(trace, at->file)))
            : at->name;
    growing->flame->has_callers = true;
    return child_of(growing, parent, name, at->is_own ? "Your code" : "Library code");
}

/* Like a stack's text, it leaves out the native frames of libraries unless there are no others. */
static uint32_t add_stack(struct growing *growing, uint32_t innermost)
{
    const struct rtl_trace *trace = growing->run->trace;
    const uint64_t known = rtl_map_get(&growing->of_frames, innermost);
    if (known)
        return (uint32_t)known - 1;
    const bool shows_all = !rtl_telling_frame(trace, innermost);
    for (uint32_t frame = innermost; (frame = shows_all ? frame : rtl_telling_frame(trace, frame));
         frame = trace->frames.items[frame].caller)
        growing->flame->out_of_memory |= !RTL_PUSH(&growing->callers, frame);
    uint32_t node = 0;
    while (growing->callers.count)
        node = add_frame(growing, node, growing->callers.items[--growing->callers.count]);
    growing->flame->out_of_memory |= !rtl_map_put(&growing->of_frames, innermost, node + 1);
    return node;
}

/* "step 7" and "step 8" are both "step #". */
static uint32_t add_range(struct growing *growing, rtl_str range)
{
    struct rtl_trace *trace = growing->run->trace;
    uint64_t *folded = rtl_map_at(&growing->folded_ranges, range);
    char *text = folded && !*folded ? strdup(rtl_trace_text(trace, range)) : NULL, *to = text;
    for (const char *from = text; from && *from;) {
        const size_t digits = strspn(from, "0123456789");
        *to++ = (char)(digits ? '#' : *from);
        from += RTL_MAX(digits, (size_t)1);
    }
    if (text)
        *folded = rtl_trace_intern(trace, text, (size_t)(to - text));
    free(text);
    growing->flame->out_of_memory |= !folded || !*folded;
    return folded ? child_of(growing, 0, (rtl_str)*folded, "Range") : 0;
}

/* Only work with no operator goes by its range. */
static uint32_t add_callers(struct growing *growing, size_t index, const char *category)
{
    const struct rtl_flame_run *run = growing->run;
    const struct rtl_op *op = &run->trace->ops.items[index];
    const struct rtl_site site = run->trace->sites.items[op->site];
    const rtl_str function = run->trace->library_calls.items[site.library_call].function;
    uint32_t node = add_stack(growing, site.frame);
    if (growing->key == RTL_FLAME_BY_OPERATOR) {
        const rtl_str name = run->operators ? run->operators[index] : 0;
        if (!node && (name || op->range))
            node = name && name != op->range ? child_of(growing, 0, name, "Operator")
                                             : add_range(growing, op->range);
        growing->flame->has_callers |= node || function;
    }
    node = function ? child_of(growing, node, function, "Runtime call") : node;
    if (node)
        return node;
    node = child_named(growing->flame, 0,
                       growing->key == RTL_FLAME_BY_STACK ? "(no stack on record)"
                                                          : "(no operator on record)",
                       NULL);
    return child_named(growing->flame, node, category, category);
}

static void add_op(struct growing *growing, size_t index)
{
    const struct rtl_flame_run *run = growing->run;
    const struct rtl_op *op = &run->trace->ops.items[index];
    uint64_t *known = rtl_map_at(&growing->categories, rtl_map_pair(op->kind, op->name));
    growing->flame->out_of_memory |= !known;
    if (!known)
        return;
    *known = *known ? *known : (uintptr_t)rtl_drawn_category(run->trace, op);
    const char *category = (const char *)(uintptr_t)*known;
    const uint32_t leaf =
        child_of(growing, add_callers(growing, index, category), op->name, category);
    const int64_t ns = op->end_ns - op->start_ns, calls = rtl_kernels_named(run->trace, op->name);
    const bool is_in_step = run->steps && rtl_step_of_op(run->steps, op) >= 0;
    growing->flame->nodes.items[leaf].is_work = true;
    for (struct rtl_flame_node *nodes = growing->flame->nodes.items, *node = nodes + leaf;;
         node = nodes + node->parent) {
        struct rtl_flame_time *times[] = {&node->all[run->index], &node->in_steps[run->index]};
        for (size_t i = 0; i <= is_in_step; i++)
            *times[i] = (struct rtl_flame_time){rtl_add_capped(times[i]->ns, ns),
                                                rtl_add_capped(times[i]->calls, calls)};
        if (ns >= node->longest_ns || node->longest_run != run->index) {
            node->longest_ns = ns;
            node->longest_start_ns = op->start_ns - run->trace->origin_ns;
            node->longest_run = run->index;
        }
        if (node == nodes)
            break;
    }
}

void rtl_flame_add(struct rtl_flame *flame, enum rtl_flame_key key, const struct rtl_flame_run *run)
{
    struct growing growing = {flame, key, .run = run};
    (void)rtl_selection_origin(run->trace);
    flame->out_of_memory |= !RTL_EXTEND(&flame->nodes, 1);
    for (size_t i = 0; !flame->out_of_memory && i < run->trace->ops.count; i++)
        if (run->trace->ops.items[i].kind != RTL_OP_OTHER)
            add_op(&growing, i);
    rtl_map_free(&growing.of_frames);
    rtl_map_free(&growing.known);
    rtl_map_free(&growing.folded_ranges);
    rtl_map_free(&growing.categories);
    free(growing.callers.items);
}

void rtl_flame_free(struct rtl_flame *flame)
{
    free(flame->nodes.items);
    rtl_strtab_free(&flame->names);
    rtl_map_free(&flame->children);
}
