/* Works out derived counters from the basic ones in a database. */
#include "collector/sinks/database/derived.h"

#include "analysis/counters/recipe.h"
#include "base/strtab.h"

#include <math.h>
#include <sqlite3.h>

/* A text may have several ids in the database, so names are numbered here. */
struct derived {
    struct rtl_derivation derivation;
    int64_t id;
    rtl_str name, inputs[RTL_MOST_INGREDIENTS];
};

struct deriving {
    struct rtl_rpd_writer *writer;
    RTL_ARRAY(struct derived) list;
    struct rtl_strtab names;
    RTL_ARRAY(struct value {
        int64_t op;
        double value;
    })
    values; /* by name, the latest */
    int64_t op;
};

static rtl_str number_name(struct deriving *deriving, const void *name, size_t size)
{
    rtl_str number;
    if (rtl_strtab_intern(&deriving->names, name, size, &number) &&
        RTL_EXTEND(&deriving->values, (size_t)number + 1))
        return number;
    rtl_rpd_fail_memory(deriving->writer);
    return 0;
}

/* NAN if the current kernel lacks it. */
static double look_up(const struct deriving *deriving, rtl_str name)
{
    return name && deriving->values.items[name].op == deriving->op
               ? deriving->values.items[name].value
               : NAN;
}

static void keep(struct deriving *deriving, rtl_str name, double value)
{
    if (name)
        deriving->values.items[name] = (struct value){deriving->op, value};
}

static void finish_kernel(struct deriving *deriving)
{
    for (size_t i = 0; deriving->op && i < deriving->list.count; i++) {
        const struct derived *each = &deriving->list.items[i];
        double inputs[RTL_MOST_INGREDIENTS];
        bool is_due = isnan(look_up(deriving, each->name));
        for (size_t input = 0; is_due && input < each->derivation.count; input++)
            is_due = !isnan(inputs[input] = look_up(deriving, each->inputs[input]));
        if (!is_due)
            continue;
        const double result = rtl_derivation_run(&each->derivation, inputs),
                     value = isnan(result) ? 0 : result; /* a share of nothing, as in rocprofv3 */
        keep(deriving, each->name, value);
        derived_add_row(deriving->writer, deriving->op, each->id, value);
    }
}

static void take_row(void *context, sqlite3_stmt *row)
{
    struct deriving *deriving = context;
    const unsigned char *name = sqlite3_column_text(row, 1);
    if (sqlite3_column_int64(row, 0) != deriving->op)
        finish_kernel(deriving);
    deriving->op = sqlite3_column_int64(row, 0);
    keep(deriving, number_name(deriving, name, (size_t)sqlite3_column_bytes(row, 1)),
         sqlite3_column_double(row, 2));
}

void derived_add(struct rtl_rpd_writer *writer, struct rtl_span lines)
{
    struct deriving deriving = {.writer = writer};
    struct rtl_arena arena = {0};
    for (const char *end; lines.size && (end = memchr(lines.data, '\n', lines.size));
         lines = rtl_span_after(lines, "\n")) {
        const struct rtl_span line = rtl_span_between(lines.data, end),
                              formula = rtl_span_after(line, "=");
        struct derived each;
        if (!formula.size ||
            !rtl_derivation_parse(&each.derivation, formula, &arena, &(struct rtl_error){0}))
            continue;
        each.id = rtl_rpd_text(writer, line.data, line.size - formula.size - 1);
        each.name = number_name(&deriving, line.data, line.size - formula.size - 1);
        for (size_t i = 0; i < each.derivation.count; i++)
            each.inputs[i] = number_name(&deriving, each.derivation.inputs[i],
                                         strlen(each.derivation.inputs[i]));
        if (!RTL_PUSH(&deriving.list, each))
            rtl_rpd_fail_memory(writer);
    }
    /* All are sorted before the first is given, so rows may be added meanwhile. */
    if (deriving.list.count)
        rtl_rpd_each_row(writer,
                         "SELECT op_id, string, value FROM rocpd_counter CROSS JOIN rocpd_string s "
                         "ON s.id = name_id ORDER BY op_id",
                         0, take_row, &deriving);
    finish_kernel(&deriving);
    free(deriving.list.items);
    free(deriving.values.items);
    rtl_strtab_free(&deriving.names);
    rtl_arena_free(&arena);
}
