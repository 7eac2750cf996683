#include "analysis/tree/tree.h"
#include "analysis/statistics.h"
#include "base/sort.h"
#include "read/common/fields.h"
#include "read/common/range_text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static struct rtl_error err;

static void add_host(struct rtl_trace *trace, const char *category, const char *name,
                     int64_t start_ns, int64_t end_ns)
{
    const struct rtl_slice slice = {.start_ns = start_ns,
                                    .end_ns = end_ns,
                                    .name = rtl_trace_string(trace, name),
                                    .category = rtl_trace_string(trace, category),
                                    .thread = rtl_trace_thread(trace, 1, 1)};
    assert_true(rtl_trace_add_slice(trace, &slice, &err));
}

static void add_kernel(struct rtl_trace *trace, const char *name, int64_t launch_ns,
                       int64_t start_ns, int64_t end_ns)
{
    const struct rtl_op op = {.start_ns = start_ns,
                              .end_ns = end_ns,
                              .launch_ns = launch_ns,
                              .name = rtl_trace_string(trace, name),
                              .thread = rtl_trace_thread(trace, 1, 1),
                              .flags = RTL_OP_HAS_LAUNCH};
    assert_true(rtl_trace_add_op(trace, &op, &err));
}

static struct rtl_tree *tree_of(struct rtl_trace *trace, bool python_frames)
{
    struct rtl_tree *tree;
    assert_true(rtl_type_events(trace, &err));
    assert_true(rtl_tree_build(trace, &(struct rtl_tree_options){python_frames}, &tree, &err));
    return tree;
}

/* Each node in the order of a walk, as PARENT>NAME. */
static void assert_walk(const struct rtl_tree *tree, const char *expected)
{
    char walk[256] = "";
    for (rtl_node_id id = 0; (id = rtl_tree_next(tree, id, 0));)
        snprintf(walk + strlen(walk), sizeof walk - strlen(walk), "%s%s>%s", *walk ? " " : "",
                 rtl_tree_name(tree, rtl_tree_node(tree, id)->parent), rtl_tree_name(tree, id));
    assert_string_equal(walk, expected);
}

static int create_trace(void **state)
{
    *state = rtl_trace_create("made");
    return !*state;
}

static int destroy_trace(void **state)
{
    rtl_trace_destroy(*state);
    return 0;
}

static void a_slight_overlap_makes_siblings_and_a_large_one_a_stray(void **state)
{
    add_host(*state, "cpu_op", "outer", 0, 100000);
    add_host(*state, "cpu_op", "a", 1000, 5000);
    add_host(*state, "cpu_op", "b", 4001, 9000);
    add_host(*state, "cpu_op", "stray", 8000, 12000);
    add_host(*state, "cpu_op", "c", 9000, 10000);
    struct rtl_tree *tree = tree_of(*state, false);
    assert_walk(tree, ">outer outer>a outer>b outer>c >stray");
    rtl_tree_destroy(tree);
}

static void frames_give_modules_and_recomputation(void **state)
{
    add_host(*state, "cpu_op", "op", 20, 30);
    add_host(*state, "python_function", "nn.Module: A_1", 0, 100);
    add_host(*state, "python_function", "torch/utils/checkpoint.py(3): recompute_fn", 10, 90);
    add_kernel(*state, "k", 25, 200, 210);
    struct rtl_tree *tree = tree_of(*state, true);
    const struct rtl_node *kernel = rtl_tree_node(tree, tree->work.items[0]);
    assert_int_equal(rtl_tree_node(tree, 1)->kind, RTL_NODE_MODULE);
    assert_false(rtl_tree_node(tree, 1)->flags & RTL_NODE_RECOMPUTED);
    assert_true(kernel->flags & RTL_NODE_RECOMPUTED);
    assert_string_equal(rtl_tree_name(tree, kernel->owner), "op");
    rtl_tree_destroy(tree);
    tree = tree_of(*state, false);
    assert_walk(tree, ">op op>launch launch>k");
    rtl_tree_destroy(tree);
}

static void busy_time_is_a_union_in_any_order(void **state)
{
    add_host(*state, "cpu_op", "in order", 0, 10);
    add_kernel(*state, "k", 1, 100, 150);
    add_kernel(*state, "k", 2, 140, 160);
    add_kernel(*state, "k", 3, 170, 175);
    add_host(*state, "cpu_op", "jumbled", 10, 20);
    add_kernel(*state, "k", 11, 300, 400);
    add_kernel(*state, "k", 12, 310, 320);
    add_kernel(*state, "k", 13, 155, 165);
    struct rtl_tree *tree = tree_of(*state, false);
    rtl_node_id first = rtl_tree_node(tree, 0)->first_child;
    assert_int_equal(rtl_tree_busy(tree, first), 65);
    assert_int_equal(rtl_tree_busy(tree, rtl_tree_node(tree, first)->next_sibling), 110);
    assert_int_equal(rtl_tree_busy(tree, 0), 170);
    rtl_tree_destroy(tree);
}

static void an_added_node_takes_its_place_by_start(void **state)
{
    add_host(*state, "cpu_op", "op", 0, 10);
    add_kernel(*state, "a", 1, 100, 110);
    add_kernel(*state, "b", 2, 110, 130);
    struct rtl_tree *tree = tree_of(*state, false);
    rtl_node_id call = rtl_tree_node(tree, tree->work.items[0])->parent;
    struct rtl_node part = *rtl_tree_node(tree, call);
    part.name = rtl_trace_string(*state, "part");
    rtl_node_id added = rtl_tree_add(tree, &part);
    rtl_tree_node(tree, call)->parent = added;
    assert_true(rtl_tree_link(tree, &err));
    assert_walk(tree, ">op op>part part>launch launch>a op>launch launch>b");
    assert_int_equal(rtl_tree_busy(tree, added), 10);
    rtl_tree_destroy(tree);
}

static void a_million_levels_need_no_stack(void **state)
{
    enum { DEPTH = 1000000 };
    for (int64_t level = 0; level < DEPTH; level++)
        add_host(*state, "cpu_op", "op", level, 2 * (int64_t)DEPTH - level);
    add_kernel(*state, "k", DEPTH, 0, 7);
    struct rtl_tree *tree = tree_of(*state, false);
    assert_int_equal(rtl_tree_node(tree, tree->work.items[0])->owner, DEPTH);
    assert_int_equal(rtl_tree_busy(tree, 1), 7);
    rtl_tree_destroy(tree);
}

static void range_texts_give_names_sizes_and_sequence_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *message, *name, *sizes;
        int64_t sequence;
    } cases[] = {
        {"aten::mm, seq = 3, op_id = 12, sizes = [[2, 3], [3, 4]], input_op_ids = [(1,0), (2,-1)]",
         "aten::mm", "[[2, 3], [3, 4]]", 3},
        {"aten::cat, op_id = 5, sizes = [[[1], [2]], []]", "aten::cat", "[[[1], [2]], []]",
         RTL_UNKNOWN},
        {"f(a, b), seq = 0, op_id = 1", "f(a, b)", "", 0},
        {"step, op_id = 9", "step", "", RTL_UNKNOWN},
        {"layer 1, seq = long", "layer 1, seq = long", "", RTL_UNKNOWN},
        {"cut, sizes = [[2, 3", "cut, sizes = [[2, 3", "", RTL_UNKNOWN},
        {"", "", "", RTL_UNKNOWN},
    };
    for (size_t i = 0; i < RTL_COUNT(cases); i++) {
        struct rtl_range_text text = rtl_parse_range_text(rtl_span_of(cases[i].message));
        assert_true(rtl_span_equal(text.name, rtl_span_of(cases[i].name)));
        assert_true(rtl_span_equal(text.sizes, rtl_span_of(cases[i].sizes)));
        assert_int_equal(text.sequence, cases[i].sequence);
    }
}

static void sorting_is_stable_and_gives_the_median_that_selection_does(void **state)
{
    (void)state;
    enum { MOST = 300 };
    unsigned seed = 1;
    for (uint32_t count = 1; count <= MOST; count++) {
        struct rtl_keyed items[MOST];
        double values[MOST];
        for (uint32_t i = 0; i < count; i++) {
            items[i] = (struct rtl_keyed){rand_r(&seed) % (count % 2 ? 5 : 1000), i};
            values[i] = (double)items[i].key;
        }
        assert_true(rtl_sort_keyed(items, count));
        for (uint32_t i = 1; i < count; i++)
            assert_true(items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].index < items[i].index));
        assert_int_equal(2 * rtl_statistics_of(values, count).median,
                         items[(count - 1) / 2].key + items[count / 2].key);
    }
}

static void rounding_goes_by_the_exact_value(void **state)
{
    (void)state;
    assert_true(rtl_round_to_hundredths(2.675) == 2.67); /* 2.67499999... */
    assert_true(rtl_round_to_hundredths(0.125) == 0.12);
    assert_true(rtl_round_to_hundredths(0.025) == 0.03); /* 0.02500000...1 */
    assert_true(isnan(rtl_statistics_of(NULL, 0).mean));
}

#define ON_TRACE(test) cmocka_unit_test_setup_teardown(test, create_trace, destroy_trace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_TRACE(a_slight_overlap_makes_siblings_and_a_large_one_a_stray),
        ON_TRACE(frames_give_modules_and_recomputation),
        ON_TRACE(busy_time_is_a_union_in_any_order),
        ON_TRACE(an_added_node_takes_its_place_by_start),
        ON_TRACE(a_million_levels_need_no_stack),
        cmocka_unit_test(range_texts_give_names_sizes_and_sequence_numbers),
        cmocka_unit_test(sorting_is_stable_and_gives_the_median_that_selection_does),
        cmocka_unit_test(rounding_goes_by_the_exact_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
