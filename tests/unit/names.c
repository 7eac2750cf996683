#include "base/array.h"
#include "base/map.h"
#include "base/strtab.h"
#include "text/demangle.h"
#include "text/digits.h"
#include "text/escape.h"
#include "text/pattern.h"
#include "text/shorten.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void symbols_are_demangled_and_lose_their_suffix(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN5model4gemmIfLi128EEEvPT_.kd", "void model::gemm<float, 128>(float*)"},
        {"_Z1kPDF16_", "k(_Float16*)"},
        {"k(int) [clone .kd]", "k(int)"},
        {"f", "f"}, /* a type's code, but no symbol */
        {"_Znonsense.kd", "_Znonsense"},
    };
    for (size_t i = 0; i < RTL_COUNT(cases); i++) {
        char *name = rtl_demangle(cases[i][0], strlen(cases[i][0]));
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void shortening_drops_the_least_telling_parts_first(void **state)
{
    (void)state;
    struct rtl_arena arena = {0};
    const char *names[] = {
        "void fits<int>(int)",
        "std::enable_if<((8)>(0)), void>::type vllm::norm<float, 8>(float*, float*)",
        "void at::native::(anonymous namespace)::apply<4, at::Add<c10::Half, c10::Half> >(int)",
    };
    assert_true(rtl_shorten_names(&arena, names, RTL_COUNT(names), 24));
    assert_string_equal(names[0], "void fits<int>(int)");
    assert_string_equal(names[1], "vllm::norm<float, 8>");
    assert_string_equal(names[2], "apply<4, Add<...> >");
    rtl_arena_free(&arena);
}

static void shortened_names_are_alike_only_if_the_names_are(void **state)
{
    (void)state;
    enum { COUNT = 300, LENGTH = 200, WIDTH = 30 };
    static const char alphabet[] = "ab<>():, ";
    struct rtl_arena arena = {0};
    const char *full[COUNT], *shown[COUNT];
    unsigned seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        char name[LENGTH];
        memset(name, 'x', LENGTH);
        for (size_t at = 20; at < LENGTH; at += 40)
            name[at] = alphabet[rand_r(&seed) % (i % 2 ? 2 : strlen(alphabet))];
        shown[i] = full[i] = rtl_arena_copy(&arena, name, LENGTH);
    }
    assert_true(rtl_shorten_names(&arena, shown, COUNT, WIDTH));
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(strlen(shown[i]) <= WIDTH);
        for (size_t j = 0; j < i; j++)
            assert_int_equal(strcmp(shown[i], shown[j]) == 0, strcmp(full[i], full[j]) == 0);
    }
    rtl_arena_free(&arena);
}

static void control_codes_and_stray_bytes_are_spelled_out(void **state)
{
    (void)state;
    struct rtl_arena arena = {0};
    assert_string_equal(rtl_printable(&arena, "é\t\x7f\xc2\x9b\xed\xa0\x80\xc3"),
                        "é\\t\\x7f\\xc2\\x9b\\xed\\xa0\\x80\\xc3");
    assert_string_equal(rtl_valid_utf8(&arena, "\n\xff"), "\n\\xff");
    rtl_arena_free(&arena);
}

static void numbers_are_written_exactly(void **state)
{
    (void)state;
    char text[RTL_NUMBER_ROOM], expected[RTL_NUMBER_ROOM];
    for (uint64_t power = 1, step = 0; step < 20; step++, power *= 10) {
        for (uint64_t value = power - 1; value <= power; value++) {
            *rtl_put_uint(text, value) = '\0';
            snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
            assert_string_equal(text, expected);
        }
    }
    *rtl_put_scaled(text, INT64_MIN, 3) = '\0';
    assert_string_equal(text, "-9223372036854775.808");
    *rtl_put_scaled(text, -7, 6) = '\0';
    assert_string_equal(text, "-0.000007");
    *rtl_put_real(text, 0.1 + 0.2) = '\0';
    assert_string_equal(text, "0.30000000000000004");
}

static void tables_keep_their_entries_as_they_grow(void **state)
{
    (void)state;
    struct rtl_strtab strings = {0};
    struct rtl_map map = {0};
    char text[RTL_NUMBER_ROOM];
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t i = 0; i < 5000; i++) {
            rtl_str id;
            size_t size = (size_t)(rtl_put_uint(text, i * i * i * i * i) - text);
            assert_true(rtl_strtab_intern(&strings, text, size, &id));
            assert_int_equal(id, i + 1);
            assert_int_equal(rtl_map_get(&map, i << 40), pass ? id : 0);
            assert_true(rtl_map_put(&map, i << 40, id));
        }
    }
    assert_string_equal(rtl_strtab_text(&strings, 3), "32");
    assert_int_equal(map.count, 5000);
    rtl_strtab_free(&strings);
    rtl_map_free(&map);
}

static bool is_found(const char *regex, const char *text)
{
    struct rtl_pattern *pattern;
    struct rtl_error err;
    assert_true(rtl_pattern_compile(regex, &pattern, &err));
    const bool found = rtl_pattern_found(pattern, text);
    assert_true(rtl_pattern_check_searches(pattern, &err));
    rtl_pattern_destroy(pattern);
    return found;
}

static void patterns_mean_what_they_do_in_python(void **state)
{
    static const char *const cases[][3] = {
        /* The pattern, a text that has it, and one that has not. */
        {"(?i)(?:^|\\W)GEMM_\\d+[\\w]*?$", "ns::gemm_12_b", "sgemm_12"},
        {"\\Agemm", "gemm_1", "Agemm"},
        {"^[\\D]+$", "gemm", "D1"},
        {"gemm(?!_bwd)", "gemm_fwd", "gemm_bwd"},
        {"^[[:alpha:]]+.$", "café", "caf12"},
        {"b$",
         "a\xff"
         "b",
         "a\xff"},
    };
    (void)state;
    for (size_t i = 0; i < RTL_COUNT(cases); i++) {
        assert_true(is_found(cases[i][0], cases[i][1]));
        assert_false(is_found(cases[i][0], cases[i][2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_demangled_and_lose_their_suffix),
        cmocka_unit_test(shortening_drops_the_least_telling_parts_first),
        cmocka_unit_test(shortened_names_are_alike_only_if_the_names_are),
        cmocka_unit_test(control_codes_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(numbers_are_written_exactly),
        cmocka_unit_test(tables_keep_their_entries_as_they_grow),
        cmocka_unit_test(patterns_mean_what_they_do_in_python),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
