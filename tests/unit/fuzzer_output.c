/* What fuzzers print is partly made of their inputs, so it can say anything. */
#include "base/text.h"
#include "fuzz/fuzzers/fuzzer.h"

static void a_word_of_the_dictionary_announces_no_crash(void)
{
    g_auto(Announcement) announcement = {0};
    g_autoptr(GPtrArray) lines = strings_new();

    strings_add(lines, "\"Test unit written to \" # Uses: 6");
    g_assert_false(libfuzzer_kind.parse_announcement(lines, &announcement));

    strings_add(lines, "artifact_prefix='./'; Test unit written to ./crash-1");
    g_assert_true(libfuzzer_kind.parse_announcement(lines, &announcement));
}

static void an_impossible_count_changes_nothing(void)
{
    FuzzerStats stats = {0};
    aflpp_kind.parse_progress("fuzzing.execs_done:70|g", &stats);
    aflpp_kind.parse_progress("fuzzing.edges_found:5|g", &stats);

    aflpp_kind.parse_progress("fuzzing.execs_done:1e30|g", &stats);
    aflpp_kind.parse_progress("fuzzing.edges_found:inf|g", &stats);
    libfuzzer_kind.parse_progress("#1 NEW cov: inf", &stats);

    g_assert_cmpuint(stats.inputs, ==, 70);
    g_assert_cmpfloat(stats.edges, ==, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/output/quote", a_word_of_the_dictionary_announces_no_crash);
    g_test_add_func("/output/count", an_impossible_count_changes_nothing);
    return g_test_run();
}
