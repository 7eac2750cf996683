/* Gives a replayed graph's kernels the sites that they had when it was captured or built. */
#include "sites/graphs.h"

#include "api/plans.h"
#include "sites/sites.h"
#include "spool/signature.h"

/* Of all different graphs together, since none is ever freed. */
enum { MOST_NODES = 1 << 22 };

struct node {
    uint64_t key;
    uint32_t site, order;
};

/* The nodes that have one key. A new replay begins with the first. */
struct like_nodes {
    uint64_t key;
    uint32_t first, count;
    _Atomic uint32_t next, replay;
};

/* A handler may still read one after its executable is destroyed, so equal ones are shared. */
struct graph {
    uint32_t mask, *sites;
    struct like_nodes table[];
};

/* By a graph's or an executable's handle, or by the stream that is capturing. */
struct draft {
    struct handle_node node;
    struct node *nodes;
    size_t count, capacity;
    struct graph *_Atomic graph;
};

/* By the hash of its nodes; or by a replay's number, with that one's stack. */
struct entry {
    struct handle_node node;
    struct graph *_Atomic graph;
    _Atomic uint32_t stack;
};

static pthread_mutex_t lock =
    PTHREAD_MUTEX_INITIALIZER; /* for drafts; HIP is not called under it */
static struct handle_map drafts, graphs, replays;

uint64_t graph_name_key(const char *name)
{
    uint64_t key = 1;
    for (; *name && strcmp(name, ".kd") != 0; name++)
        key = site_mix(key, (unsigned char)*name);
    return key | 1;
}

/* Either is 0 where a call does not tell it. */
static uint64_t node_key(uint64_t name_key, uint64_t workgroups)
{
    return site_mix(site_mix(1, name_key), workgroups) | 1;
}

static struct draft *draft_at(uint64_t handle)
{
    return handle ? handle_map_get(&drafts, handle, sizeof(struct draft)) : NULL;
}

static void append(struct draft *draft, const struct node *nodes, size_t count)
{
    if (!draft || !count || draft->count + count > MOST_NODES)
        return;
    if (draft->count + count > draft->capacity) {
        struct node *more = realloc(draft->nodes, 2 * (draft->count + count) * sizeof *more);
        if (!more)
            return;
        draft->nodes = more;
        draft->capacity = 2 * (draft->count + count);
    }
    memcpy(draft->nodes + draft->count, nodes, count * sizeof *nodes);
    draft->count += count;
}

static void clear(struct draft *draft)
{
    if (!draft)
        return;
    free(draft->nodes);
    draft->nodes = NULL;
    draft->count = draft->capacity = 0;
    draft->graph = NULL;
}

static struct detour begin_editing(void)
{
    const struct detour detour = detour_begin();
    pthread_mutex_lock(&lock);
    return detour;
}

static void end_editing(struct detour detour)
{
    pthread_mutex_unlock(&lock);
    detour_end(detour);
}

static void append_graph(uint64_t to, uint64_t from)
{
    const struct draft *source = to != from ? draft_at(from) : NULL;
    if (source)
        append(draft_at(to), source->nodes, source->count);
}

static void add_node(uint64_t graph, const char *name, uint64_t workgroups, uint32_t site)
{
    const struct node node = {node_key(name ? graph_name_key(name) : 0, workgroups), site, 0};
    const struct detour detour = begin_editing();
    append(draft_at(graph), &node, 1);
    end_editing(detour);
}

/* Asking by a host function's address is safe for any pointer, and asking by a handle is not. */
static const char *name_of(uint64_t function, bool is_handle)
{
    const struct call_plan *plan =
        call_plan_of(is_handle ? CALL_ROW_hipKernelNameRef : CALL_ROW_hipKernelNameRefByPtr);
    return plan ? ((const char *(*)(uint64_t, void *))plan->real)(function, NULL) : NULL;
}

static uint64_t product_of(const uint32_t sizes[3])
{
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

static uint64_t workgroups_in(const uint32_t grid[3], const uint32_t workgroup[3])
{
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *=
            workgroup[axis] ? ((uint64_t)grid[axis] + workgroup[axis] - 1) / workgroup[axis] : 1;
    return count;
}

/* Each launch has its function first and its sizes next, unless it begins with its settings. */
void graphs_add_launch(const struct call_frame *frame, const struct stream *origin, uint32_t site)
{
    const struct call_signature *function = call_signature_at(frame->plan->row);
    const uint64_t *arguments = frame->registers;
    const bool has_settings = frame->plan->words->type == 'c';
    uint32_t sizes[6];
    if (!strstr(function->name, "Launch"))
        return;
    if (has_settings)
        memcpy(sizes, (const void *)arguments[0], 3 * sizeof *sizes);
    else if (frame->plan->words[1].type == 'd')
        memcpy(sizes, &arguments[1], 3 * sizeof *sizes);
    else
        for (unsigned i = 0; i < COUNT_OF(sizes); i++)
            sizes[i] = (uint32_t)call_argument(frame, 1 + i);
    add_node((uintptr_t)origin,
             name_of(arguments[has_settings],
                     strstr(function->name, "Module") || strstr(function->name, "Drv")),
             strstr(function->parameters, "globalWork") ? workgroups_in(sizes, sizes + 3)
                                                        : product_of(sizes),
             site);
}

void graphs_end_capture(const struct stream *origin, uint64_t graph)
{
    const struct detour detour = begin_editing();
    append_graph(graph, (uintptr_t)origin);
    clear(draft_at((uintptr_t)origin));
    end_editing(detour);
}

static int by_key(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->order > b->order) - (a->order < b->order);
}

static struct like_nodes *place_for(struct graph *graph, uint64_t key)
{
    uint32_t at = (uint32_t)(key >> 32) & graph->mask;
    while (graph->table[at].key && graph->table[at].key != key)
        at = (at + 1) & graph->mask;
    return &graph->table[at];
}

static struct graph *index_nodes(const struct draft *draft)
{
    struct node *nodes = malloc(draft->count * sizeof *nodes);
    uint32_t size = 2, keys = 0;
    if (!nodes)
        return NULL;
    for (uint32_t i = 0; i < draft->count; i++)
        nodes[i] = (struct node){draft->nodes[i].key, draft->nodes[i].site, i};
    qsort(nodes, draft->count, sizeof *nodes, by_key);
    for (size_t i = 0; i < draft->count; i++)
        keys += !i || nodes[i].key != nodes[i - 1].key;
    while (size < 2 * keys)
        size *= 2;
    struct graph *graph = calloc(1, sizeof *graph + size * sizeof *graph->table +
                                        draft->count * sizeof *graph->sites);
    if (graph)
        *graph = (struct graph){size - 1, (uint32_t *)&graph->table[size]};
    for (uint32_t i = 0; graph && i < draft->count; i++) {
        struct like_nodes *like = place_for(graph, nodes[i].key);
        like->key = nodes[i].key;
        like->first = i - like->count++;
        graph->sites[i] = nodes[i].site;
    }
    free(nodes);
    return graph;
}

/* NULL if no node has a site, so that its replays cost nothing more. */
static struct graph *graph_of(const struct draft *draft)
{
    static size_t all_nodes;
    uint64_t hash = 0;
    uint32_t any_site = 0;
    for (size_t i = 0; draft && i < draft->count; i++) {
        hash = site_mix(site_mix(hash, draft->nodes[i].key), draft->nodes[i].site);
        any_site |= draft->nodes[i].site;
    }
    struct entry *entry = any_site ? handle_map_find(&graphs, hash) : NULL;
    if (any_site && !entry && (all_nodes += draft->count) <= MOST_NODES &&
        (entry = handle_map_get(&graphs, hash, sizeof *entry)))
        entry->graph = index_nodes(draft);
    return entry ? entry->graph : NULL;
}

static void instantiate(uint64_t executable, uint64_t graph)
{
    struct draft *draft = draft_at(executable);
    if (draft)
        draft->graph = graph_of(draft_at(graph));
}

void graphs_follow(const struct call_frame *frame, uint32_t site)
{
    const uint64_t *arguments = frame->registers, *made = (const uint64_t *)arguments[0];
    if (frame->plan->row == CALL_ROW_hipGraphAddKernelNode) {
        const struct {
            uint32_t workgroup[3];
            uint64_t extra, function;
            uint32_t workgroups[3];
        } *node = (const void *)arguments[4];
        add_node(arguments[1], name_of(node->function, false), product_of(node->workgroups), site);
        return;
    }
    const struct detour detour = begin_editing();
    switch (frame->plan->row) {
    case CALL_ROW_hipGraphAddChildGraphNode:
        append_graph(arguments[1], arguments[4]);
        break;
    case CALL_ROW_hipGraphClone:
        append_graph(*made, arguments[1]);
        break;
    case CALL_ROW_hipGraphExecUpdate:
        instantiate(arguments[0], arguments[1]);
        break;
    case CALL_ROW_hipGraphDestroy:
    case CALL_ROW_hipGraphExecDestroy:
        clear(handle_map_find(&drafts, arguments[0]));
        break;
    default:
        instantiate(*made, arguments[1]);
    }
    end_editing(detour);
}

uint32_t graph_replay_site(uint64_t executable, uint32_t stack)
{
    const struct draft *draft = handle_map_find(&drafts, executable);
    struct graph *graph = draft ? draft->graph : NULL;
    if (!graph)
        return stack;
    const uint64_t key = site_mix(site_mix(SPOOL_REPLAY, (uintptr_t)graph), stack);
    uint32_t number = site_find(key);
    if (UNLIKELY(!number)) {
        struct spool_join alias = {.outer = stack, .kind = SPOOL_REPLAY};
        number = site_define(key, SPOOL_RECORD_JOIN, &alias.numbered, sizeof alias, NULL);
    }
    struct entry *replay = number ? handle_map_get(&replays, number, sizeof *replay) : NULL;
    if (!replay)
        return stack;
    replay->stack = stack;
    replay->graph = graph;
    return number;
}

uint32_t graph_kernel_site(const struct spool_kernel *kernel, uint64_t name_key)
{
    const struct entry *replay = handle_map_find(&replays, kernel->origin.site);
    struct graph *graph = replay ? replay->graph : NULL;
    if (!graph)
        return kernel->origin.site;
    const uint64_t workgroups =
        workgroups_in(kernel->grid, (const uint32_t[]){kernel->workgroup[0], kernel->workgroup[1],
                                                       kernel->workgroup[2]});
    struct like_nodes *like = place_for(graph, node_key(name_key, workgroups));
    like = like->key ? like : place_for(graph, node_key(0, workgroups));
    if (!like->key)
        return replay->stack;
    const uint32_t call = (uint32_t)kernel->origin.call_id,
                   place = atomic_load_explicit(&like->replay, memory_order_relaxed) == call
                               ? atomic_load_explicit(&like->next, memory_order_relaxed)
                               : 0;
    atomic_store_explicit(&like->replay, call, memory_order_relaxed);
    atomic_store_explicit(&like->next, place + 1 < like->count ? place + 1 : 0,
                          memory_order_relaxed);
    return site_join(replay->stack, graph->sites[like->first + place], SPOOL_REPLAY);
}
