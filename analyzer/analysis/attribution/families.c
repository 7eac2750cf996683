/* Every call that has a model, sorted into the model's family. */
#include "analysis/attribution/attribution.h"

struct sorting {
    struct rtl_attributor *attributor;
    struct rtl_families *families;
    struct rtl_map places; /* by operator name and pass: 1 + its family's index */
};

static struct rtl_family *family_of(struct sorting *sorting, rtl_node_id id, enum rtl_pass pass)
{
    struct rtl_attributor *attributor = sorting->attributor;
    struct rtl_families *families = sorting->families;
    uint64_t *place =
        rtl_map_at(&sorting->places, rtl_map_pair(rtl_tree_node(attributor->tree, id)->name, pass));
    if (!place)
        return NULL;
    if (!*place) {
        const struct rtl_operator *model = rtl_attributor_model(attributor, id);
        const char *ending = model->single_sheet                               ? ""
                             : model->is_backward || pass == RTL_PASS_BACKWARD ? "_bwd"
                                                                               : "_fwd";
        const char *name = rtl_arena_format(&attributor->arena, "%s%s", model->family, ending);
        size_t at = 0;
        while (name && at < families->list.count &&
               strcmp(families->list.items[at].name, name) != 0)
            at++;
        if (!name || (at == families->list.count &&
                      !RTL_PUSH(&families->list, (struct rtl_family){.name = name})))
            return NULL;
        *place = at + 1;
    }
    return &families->list.items[*place - 1];
}

static bool add_call(struct sorting *sorting, rtl_node_id id, enum rtl_pass pass,
                     struct rtl_error *err)
{
    struct rtl_attributor *attributor = sorting->attributor;
    const struct rtl_estimate *estimate;
    if (!rtl_attributor_estimate(attributor, id, pass, &estimate, err))
        return false;
    if (!estimate) {
        if (pass == RTL_PASS_OWN && !sorting->families->unmodelled++)
            sorting->families->first_unmodelled = id;
        return true;
    }
    struct rtl_attribution attribution = pass == RTL_PASS_OWN
                                             ? rtl_attribution_of(attributor, id)
                                             : rtl_attribution_of_backward(attributor, id);
    attribution.has_model = true;
    attribution.estimate = estimate;
    if (attribution.is_backward || !rtl_tree_runs_in_order(attributor->tree, id))
        rtl_attribution_sort_work(attributor, &attribution);
    struct rtl_family *family = family_of(sorting, id, pass);
    return (family && RTL_PUSH(&family->attributions.list, attribution)) || rtl_fail_memory(err);
}

/* Convolutions have a backward operator of their own, which knows the gradients asked for. */
static bool stands_for_its_backward(const struct rtl_operator *model, const struct rtl_node *node)
{
    return node->partner && !(node->flags & RTL_NODE_BACKWARD) && !model->single_sheet &&
           strcmp(model->family, "CONV") != 0;
}

static bool mark_nested(const struct rtl_attributor *attributor, struct rtl_families *families)
{
    uint32_t *listed_in = calloc(attributor->tree->nodes.count, sizeof *listed_in);
    for (uint32_t number = 1; listed_in && number <= families->list.count; number++) {
        struct rtl_attributions *attributions = &families->list.items[number - 1].attributions;
        for (size_t i = 0; i < attributions->list.count; i++)
            listed_in[attributions->list.items[i].node] = number;
        for (size_t i = 0; i < attributions->list.count; i++) {
            rtl_node_id above = attributor->known_above[attributions->list.items[i].node];
            while (above && listed_in[above] != number)
                above = attributor->known_above[above];
            attributions->list.items[i].is_nested = above != 0;
        }
    }
    free(listed_in);
    return listed_in != NULL;
}

static bool is_within_family(struct rtl_attributor *attributor, rtl_node_id id, const char *family)
{
    const struct rtl_operator *outer =
        rtl_attributor_model(attributor, attributor->known_above[id]);
    return outer && outer->family && strcmp(outer->family, family) == 0;
}

bool rtl_attribute_by_family(struct rtl_attributor *attributor, struct rtl_families *families,
                             struct rtl_error *err)
{
    const struct rtl_tree *tree = attributor->tree;
    struct sorting sorting = {.attributor = attributor, .families = families};
    RTL_ARRAY(struct rtl_keyed) calls = {0};
    bool ok = true;
    for (rtl_node_id id = 1; ok && id < tree->nodes.count; id++) {
        const struct rtl_operator *model = rtl_attributor_model(attributor, id);
        if (model && model->family &&
            !(model->is_inner && is_within_family(attributor, id, model->family)))
            ok = RTL_PUSH(&calls, (struct rtl_keyed){rtl_tree_node(tree, id)->uid, id});
    }
    ok = (ok && rtl_sort_keyed(calls.items, calls.count)) || rtl_fail_memory(err);
    for (size_t i = 0; ok && i < calls.count; i++) {
        rtl_node_id id = calls.items[i].index;
        ok = add_call(&sorting, id, RTL_PASS_OWN, err) &&
             (!stands_for_its_backward(rtl_attributor_model(attributor, id),
                                       rtl_tree_node(tree, id)) ||
              add_call(&sorting, id, RTL_PASS_BACKWARD, err));
    }
    free(calls.items);
    rtl_map_free(&sorting.places);
    return ok &&
           ((mark_nested(attributor, families) && !tree->out_of_memory) || rtl_fail_memory(err));
}

void rtl_families_free(struct rtl_families *families)
{
    for (size_t i = 0; i < families->list.count; i++)
        free(families->list.items[i].attributions.list.items);
    free(families->list.items);
    *families = (struct rtl_families){0};
}
