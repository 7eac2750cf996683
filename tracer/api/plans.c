/* For each traced function, where the real one is and where its arguments lie. */
#include "api/plans.h"

#include "api/frame.h"
#include "core/loader.h"
#include "core/settings.h"
#include "sites/shapes.h"
#include "spool/signature.h"

static struct call_plan *_Atomic plans[CALL_FUNCTION_COUNT];

struct places {
    unsigned registers, stack;
};

/* The System V rules: an argument goes in registers only if all of it fits. */
static uint8_t next_place(struct places *used, char type)
{
    const unsigned struct_words = type == 'U'   ? 16
                                  : type == 'K' ? 18
                                  : type <= '9' ? (unsigned)(type - '0')
                                                : 0;
    const bool in_memory = struct_words;
    const unsigned words = in_memory ? struct_words : type == 'd' ? 2 : 1;
    if (type == 'f')
        return CALL_NO_PLACE;
    if (!in_memory && used->registers + words <= CALL_REGISTER_WORDS)
        return (uint8_t)((used->registers += words) - words);
    return (uint8_t)(CALL_REGISTER_WORDS + (used->stack += words) - words);
}

static void add_word(struct call_plan *plan, unsigned place, char type)
{
    if (plan->word_count == CALL_MOST_WORDS)
        return;
    plan->words[plan->word_count].place = (uint8_t)place;
    plan->words[plan->word_count++].type = type;
    plan->has_results = plan->has_results || type == 'o' || type == 'S';
}

static bool is_named(const struct call_parameter *parameter, const char *name)
{
    return (size_t)parameter->name_length == strlen(name) &&
           strncmp(parameter->name, name, strlen(name)) == 0;
}

static void lay_out(struct call_plan *plan, const struct call_signature *function)
{
    struct places used = {0};
    struct call_parameter parameter;
    plan->name_place = plan->found_place = plan->event_place = CALL_NO_PLACE;
    for (const char *at = function->parameters; call_next_parameter(&at, &parameter);) {
        const uint8_t place = next_place(&used, parameter.type);
        if (parameter.type == 'n')
            plan->name_place = place;
        if (parameter.type == 'F')
            plan->found_place = place;
        if (is_named(&parameter, "event") || is_named(&parameter, "stopEvent"))
            plan->event_place = place;
        for (unsigned i = 0; parameter.name_length && i < call_recorded_words(parameter.type); i++)
            add_word(plan, place + (parameter.type == 'd' ? i : 0), parameter.type);
    }
    plan->stack_words = (uint8_t)used.stack;
    /* These two keep their streams in places that the signature does not show. */
    if (strstr(function->name, "MultiDevice") || strstr(function->name, "LaunchByPtr"))
        plan->unnamed_stream = STREAM_UNKNOWN;
    else if (strstr(function->name, "_spt"))
        plan->unnamed_stream = STREAM_PER_THREAD;
}

/* Every mode must know a graph's launch, and so the lookups through which a program may find it. */
static void choose_treatment(struct call_plan *plan, const struct call_signature *function)
{
    const struct call_part part = call_part_of(function->name);
    const unsigned work = plan->domain & SPOOL_RCCL ? SPOOL_RCCL_WORK : SPOOL_HIP_WORK;
    const bool is_hip = plan->domain & SPOOL_HIP, has_stacks = settings.domains & SPOOL_STACKS,
               has_sites = settings.domains & (SPOOL_STACKS | SPOOL_SHAPES),
               allocates = part.role == ROLE_ALLOCATES;
    plan->role = part.role;
    if (plan->domain == SPOOL_SHAPES) {
        plan->followed = true;
        shapes_lay_out(plan);
        return;
    }
    plan->recorded =
        settings.domains & (plan->domain | (part.is_work || (allocates && has_stacks) ? work : 0));
    plan->has_site =
        part.role == ROLE_LAUNCHES_GRAPH
            ? has_sites
            : is_hip && has_stacks &&
                  (part.is_work || allocates || plan->row == CALL_ROW_hipGraphAddKernelNode);
    plan->followed = plan->recorded || plan->has_site || part.role == ROLE_LAUNCHES_GRAPH ||
                     plan->found_place != CALL_NO_PLACE ||
                     (part.role != ROLE_NONE && !allocates &&
                      (settings.domains & work || (is_hip && has_sites)));
}

static struct call_plan *new_plan(unsigned row, void *real)
{
    struct call_plan *plan = real ? calloc(1, sizeof *plan) : NULL;
    if (!plan)
        return NULL;
    plan->real = real;
    plan->row = row;
    plan->domain = call_domain(call_signature_at(row))->bits;
    plan->library = plan->domain & SPOOL_HIP         ? 1
                    : plan->domain & SPOOL_RCCL      ? 2
                    : plan->domain & SPOOL_ROCDECODE ? 4
                    : plan->domain & SPOOL_ROCJPEG   ? 8
                    : plan->domain & SPOOL_SHAPES    ? 16
                                                     : 0;
    lay_out(plan, call_signature_at(row));
    choose_treatment(plan, call_signature_at(row));
    return plan;
}

static COLD const struct call_plan *make_plan(unsigned row)
{
    struct detour detour = detour_begin();
    settings_load();
    struct call_plan *plan = new_plan(row, loader_find_hidden(call_signature_at(row)->symbol)),
                     *first = NULL;
    if (plan && !plan->followed)
        call_targets[row] = plan->real;
    if (plan && !atomic_compare_exchange_strong(&plans[row], &first, plan))
        free(plan);
    detour_end(detour);
    return plans[row];
}

/* An earlier plan is not freed: the call of hsa_shut_down that ended its runtime may still use it.
 */
void *call_wrap(unsigned row, void *function)
{
    void *stub = call_exports + (size_t)row * CALL_EXPORT_BYTES;
    if (function == stub || (plans[row] && plans[row]->real == function))
        return stub;
    struct call_plan *plan = new_plan(row, function);
    if (plan)
        plans[row] = plan;
    return plan ? stub : function;
}

const struct call_plan *call_plan_of(unsigned row)
{
    const struct call_plan *plan = atomic_load_explicit(&plans[row], memory_order_acquire);
    return plan ? plan : make_plan(row);
}

struct call_binding {
    struct call_binding *next;
    struct loader_extent caller;
    void *real;
};

static COLD void *bind(struct call_plan *plan, uintptr_t caller)
{
    const struct detour detour = detour_begin();
    void *real = loader_find_for((void *)caller, call_signature_at(plan->row)->symbol);
    struct call_binding *binding = malloc(sizeof *binding);
    real = real ? real : plan->real;
    if (binding) {
        *binding = (struct call_binding){plan->bindings, loader_extent_of(caller), real};
        while (!atomic_compare_exchange_weak(&plan->bindings, &binding->next, binding))
            ;
    }
    detour_end(detour);
    return real;
}

void *call_real_for(const struct call_plan *plan, uintptr_t caller)
{
    for (const struct call_binding *binding = plan->bindings; binding; binding = binding->next)
        if (caller - binding->caller.start < binding->caller.size)
            return binding->real;
    return bind(plans[plan->row], caller);
}

UNSANITIZED bool call_may_be_exported(const char *symbol)
{
    return begins_with(symbol, "nccl") || begins_with(symbol, "msccl") ||
           begins_with(symbol, "rocDec") || begins_with(symbol, "rocJpeg") ||
           begins_with(symbol, "rocblas_") || begins_with(symbol, "miopenConv") ||
           begins_with(symbol, "hip") || begins_with(symbol, "__hip") || begins_with(symbol, "_Z2");
}

int call_row_of(const char *symbol)
{
    for (int row = 0; row < CALL_EXPORT_COUNT; row++)
        if (strcmp(call_signature_at(row)->symbol, symbol) == 0)
            return row;
    return -1;
}

int call_row_at(const void *address)
{
    const uintptr_t row = ((uintptr_t)address - (uintptr_t)call_exports) / CALL_EXPORT_BYTES;
    return row < CALL_EXPORT_COUNT ? (int)row : -1;
}

/* Only if our export leads to that very function: a wrapper that asks for the real one must get it.
 */
void *call_stand_in(unsigned row, void *function)
{
    const struct call_plan *plan = call_plan_of(row);
    bool ours = plan && plan->followed && plan->real == function;
    return ours ? call_exports + (size_t)row * CALL_EXPORT_BYTES : function;
}
