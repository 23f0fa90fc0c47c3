/* The join of risk with coverage, on a table of four functions. */
#include "program/reach.h"

#include <math.h>

static FunctionIndex *index_of_table(void)
{
    FunctionIndex *index = function_index_new();
    function_index_add(index, "src/a.c", "parse", 1);
    function_index_add(index, "src/a.c", "print", 10);
    function_index_add(index, "src/b.c", "unlinked", 1);
    function_index_add(index, "src/b.c", "unscored", 10);
    return index;
}

static void a_second_binary_never_lowers_a_row(void)
{
    g_autoptr(FunctionIndex) index = index_of_table();
    Reach rows[4] = {0};

    g_autoptr(CoverageMap) first = coverage_map_new();
    coverage_map_add(first, "/build/src/a.c", "parse", 1, 0)->inputs = 3;
    coverage_map_add(first, "/build/src/a.c", "print", 10, 0);
    coverage_map_add(first, "/build/fuzz.c", HARNESS_FUNCTION, 1, 0)->inputs = 3;
    g_assert_cmpuint(reach_join(index, first, rows), ==, 1);

    g_autoptr(CoverageMap) second = coverage_map_new();
    coverage_map_add(second, "/build/src/a.c", "parse", 1, 0);
    g_assert_cmpuint(reach_join(index, second, rows), ==, 0);

    const Reach expected[] = {REACH_RUN, REACH_MISSED, REACH_ABSENT, REACH_ABSENT};
    g_assert_cmpmem(rows, sizeof rows, expected, sizeof expected);
}

static void assert_missed(bool flagged_only, size_t most, const guint32 *expected, size_t count)
{
    const Prediction table[] = {
        {.probability = 0.9, .flagged = true},
        {.probability = 0.2, .flagged = false},
        {.probability = 0.6, .flagged = true},
        {.probability = NAN, .flagged = true},
    };
    const Reach rows[] = {REACH_RUN, REACH_MISSED, REACH_ABSENT, REACH_MISSED};
    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(Prediction));
    g_array_append_vals(scores, table, G_N_ELEMENTS(table));

    SubjectPredictions predictions = {.rows = scores};
    g_autoptr(GArray) missed = reach_riskiest_missed(&predictions, rows, flagged_only, most);
    g_assert_cmpmem(missed->data, missed->len * sizeof(guint32), expected, count * sizeof(guint32));
}

static void missed_rows_come_by_falling_risk(void)
{
    assert_missed(false, 9, (guint32[]){2, 1, 3}, 3);
    assert_missed(true, 9, (guint32[]){2, 3}, 2);
    assert_missed(false, 1, (guint32[]){2}, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reach/join", a_second_binary_never_lowers_a_row);
    g_test_add_func("/reach/missed", missed_rows_come_by_falling_risk);
    return g_test_run();
}
