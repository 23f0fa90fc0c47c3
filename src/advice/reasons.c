#include "advice/reasons.h"

#include "base/text.h"
#include "features/catalogue.h"
#include "learn/explain.h"
#include "stats/summary.h"

#include <string.h>

typedef struct {
    const char *column;
    double least;
    const char *text; /* # stands for the cell, and (s) for a plural */
} Phrase;

/* What often goes wrong on bad input, the most telling first. */
static const Phrase hazards[] = {
    {"n_loop_copies", 1, "copies into a buffer in a loop"},
    {"n_copies", 1, "copies memory or text"},
    {"n_loop_stores", 1, "fills an array in a loop"},
    {"n_pointer_steps", 1, "does pointer arithmetic"},
    {"n_indexings", 1, "indexes by a computed value"},
    {"n_divisions", 1, "divides by a computed value"},
    {"n_frees", 1, "frees memory"},
    {"n_allocations", 1, "allocates memory"},
};

/* These are said when they raise the score. */
static const Phrase traits[] = {
    {"loc", 10, "# lines of code"},
    {"ccn", 5, "cyclomatic complexity #"},
    {"nesting", 3, "branches nested # deep"},
    {"n_loops", 1, "# loop(s)"},
    {"loop_depth", 2, "loops nested # deep"},
    {"n_orderings", 2, "# range comparisons"},
    {"n_condition_variables", 4, "branches on # variables"},
    {"n_asn_lines", 3, "touches memory on # lines"},
    {"n_byte_accesses", 1, "handles single bytes"},
    {"n_byte_parameters", 1, "takes a char or void pointer"},
    {"n_indirect_calls", 1, "# call(s) through pointers"},
    {"recursive", 1, "may call itself"},
    {"n_in_calls", 3, "# callers"},
    {"n_out_calls", 4, "calls # functions"},
    {"n_flf_lines", 1, "Flawfinder flags # line(s)"},
    {"n_cpc_lines", 1, "Cppcheck flags # line(s)"},
    {"n_ifr_lines", 1, "Infer flags # line(s)"},
    {"n_cql_lines", 1, "CodeQL flags # line(s)"},
    {"n_cch_lines", 1, "Clang's analyzer flags # line(s)"},
    {"n_sca_lines", 1, "analyzers flag # line(s)"},
    {"n_sca_tools", 2, "# analyzers flag it"},
};

static const Phrase from_harness = {"call_depth", 1, "# call(s) from a harness"};
static const Phrase from_entry = {"call_depth", 1, "# call(s) from the program's entry"};
static const Phrase size = {"loc", 1, "# line(s) of code"};

GPtrArray *reasons_columns(const Model *model)
{
    GPtrArray *columns = strings_new();
    strings_add(columns, "call_depth");
    strings_add(columns, "harness_flow");

    for (size_t i = 0; i < G_N_ELEMENTS(hazards); i++)
        strings_add(columns, hazards[i].column);
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        strings_add(columns, traits[i].column);
    for (guint i = 0; i < model->features->len; i++)
        if (!feature_named(model->features->pdata[i]))
            strings_add(columns, model->features->pdata[i]);
    return columns;
}

/* False when the phrase is not true of the row. */
static bool say(GPtrArray *parts, const Phrase *phrase, const Facts *facts, size_t row)
{
    double value = facts_value(facts, phrase->column, row);
    if (!(value >= phrase->least))
        return false;

    GString *text = g_string_new(phrase->text);
    g_autofree char *number = g_strdup_printf("%.0f", value);
    g_string_replace(text, "#", number, 1);
    g_string_replace(text, "(s)", value == 1 ? "" : "s", 1);
    g_ptr_array_add(parts, g_string_free(text, false));
    return true;
}

static bool say_trait(GPtrArray *parts, const char *column, const Facts *facts, size_t row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (g_str_equal(traits[i].column, column))
            return say(parts, &traits[i], facts, row);
    return false;
}

/* `falls` and `means` have a number for each column of the prepared table. */
static void say_what_raises(GPtrArray *parts, size_t wanted, const Facts *facts, size_t row,
                            const double *falls, const double *means)
{
    const Dataset *dataset = facts->dataset;
    size_t width = dataset->features->len;
    g_autofree guint32 *order = doubles_ranking(falls, width);

    for (size_t i = 0; i < width && parts->len < wanted && falls[order[i]] > 0; i++) {
        const char *column = dataset->features->pdata[order[i]];
        double value = facts_value(facts, column, row);
        bool is_high = dataset_column(dataset, order[i])[row] > means[order[i]];

        /* Of a user's own column we know only the name. */
        if (!feature_named(column) && !isnan(value))
            g_ptr_array_add(parts,
                            g_strdup_printf("%s %s (%g)", is_high ? "high" : "low", column, value));
        else if (is_high)
            say_trait(parts, column, facts, row);
    }
}

static char *reason_of(const Facts *facts, size_t row, const double *falls, const double *means)
{
    g_autoptr(GPtrArray) parts = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(hazards) && !parts->len; i++)
        say(parts, &hazards[i], facts, row);
    say_what_raises(parts, 2, facts, row, falls, means);
    if (!parts->len)
        say(parts, &size, facts, row);

    bool has_harness = !isnan(facts_value(facts, "harness_flow", row));
    say(parts, has_harness ? &from_harness : &from_entry, facts, row);

    g_ptr_array_add(parts, NULL);
    return g_strjoinv("; ", (char **)parts->pdata);
}

GPtrArray *reasons_find(const Model *model, const Facts *facts, const guint32 *rows, size_t count)
{
    GPtrArray *reasons = strings_new();
    if (!count)
        return reasons;

    const Dataset *dataset = facts->dataset;
    size_t width = dataset->features->len;
    g_autofree double *falls = explain_rows(model, dataset, rows, count);
    g_autofree double *means = g_new(double, width);
    for (size_t feature = 0; feature < width; feature++)
        means[feature] = dataset_column_mean(dataset, feature);

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(reasons, reason_of(facts, rows[i], falls + i * width, means));
    return reasons;
}
