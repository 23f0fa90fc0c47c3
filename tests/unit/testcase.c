/* What is said of a crash, and what tells its variants and its names apart. */
#include "base/text.h"
#include "crash/excerpt.h"
#include "crash_logs.h"

#define BEGINS_AT(lines) "    " FIRST_LINES_MARK " " lines ")\n"
#define HARNESS "LLVMFuzzerTestOneInput /h.c:9"

static void a_title_names_the_access_and_the_statement_to_blame(void)
{
    static const char *const cases[][2] = {
        {OVERREAD TOP("f /s/a.c:3"), "heap-buffer-overflow (read of 4) in f at a.c:3"},
        {SEGV("0x8") TOP("f /a.c:3"), "SEGV (read at null) in f at a.c:3"},
        {SEGV_BY("WRITE", "0x10000") TOP("f /a.c"), "SEGV (write) in f at a.c"},
        {SEGV("(pc 0x1)") "==1==Hint: this fault was caused by a dereference of a high value "
                          "address\n" TOP("f /a.c:3"),
         "SEGV in f at a.c:3"},
        {ABORT TOP("f (/t+0x1)"), "deadly-signal in f"},
        {ABORT, "deadly-signal"},
        {WILD_JUMP("0x1"), "SEGV (read) in g at a.c:8"},
        {SEGV("0x10000") "    #0 0x1  (<unknown module>)\n    #1 0x2 in g /a.c:8\n",
         "SEGV (read) in g at a.c:8"},
        {ABORT "    #0 0x1  (/t+0x7)\n    #1 0x2 in g /a.c:8\n", "deadly-signal in t+0x7"},
        {ABORT TWO("f ", "g /a.c:8"), "deadly-signal in f"},
        {ABORT TWO("jsonFatalError /a.c:3", "g /a.c:8"), "deadly-signal in g at a.c:8"},
        {ABORT TWO("DIET /a.c:3", "g /a.c:8"), "deadly-signal in DIET at a.c:3"},
        {ABORT TWO("UNREACHABLE /a.c:3", "g /a.c:8"), "deadly-signal in g at a.c:8"},
        {ABORT TWO("die /a.c:3", "panic /a.c:8"), "deadly-signal in panic at a.c:8"},
        {ABORT FOUR("handler /a.c:3", "g_log /g.c:1", "g /a.c:8", "h /a.c:9"),
         "deadly-signal in g at a.c:8"},
        {OVERREAD THREE("handler /a.c:3", "g_log /g.c:1", "g /a.c:8"),
         "heap-buffer-overflow (read of 4) in handler at a.c:3"},
        {OVERREAD TWO("pool_alloc /a.c:3", "g /a.c:8"),
         "heap-buffer-overflow (read of 4) in pool_alloc at a.c:3"},
        {OVERREAD TWO("pixCreate /a.c:3", "g /a.c:8"),
         "heap-buffer-overflow (read of 4) in pixCreate at a.c:3"},
        {ERROR("stack-overflow") TWO("read_u8 /a.c:3", "g /a.c:8"),
         "stack-overflow in read_u8 at a.c:3"},
        {FREED_BY("xfree /a.c:3") "    #2 0x3 in g /a.c:8\n\n" TOP("allocator /a.c:1"),
         "heap-use-after-free (read of 4) in g at a.c:8"},
        {FREED_BY("main /a.c:3") "SUMMARY: AddressSanitizer\n" TOP("later /a.c:1"),
         "heap-use-after-free (read of 4)"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Testcase) testcase = testcase_of(cases[i][0]);
        g_autofree char *title = testcase_title(testcase, true);
        g_assert_cmpstr(title, ==, cases[i][1]);
    }
}

static void a_helper_and_the_caller_are_named_beside_the_statement(void)
{
    g_autoptr(Testcase) helped =
        testcase_of(OVERREAD FOUR("read_u8 /a.c:1", "f /a.c:3", "g /a.c:8", HARNESS));
    g_autoptr(Testcase) plain = testcase_of(OVERREAD TOP("f /a.c:3"));

    g_assert_cmpstr(helped->helper, ==, "read_u8");
    g_assert_cmpstr(helped->caller, ==, "g");
    g_assert_cmpstr(plain->helper, ==, "");
    g_assert_cmpstr(plain->caller, ==, "");
}

static void a_crash_is_in_the_harness_when_it_is_in_that_file(void)
{
    static const struct {
        const char *report;
        bool is_in_harness;
    } cases[] = {
        {ABORT TOP("LLVMFuzzerTestOneInput (/t+0x1)"), true},
        {ABORT TWO("set_up /h.c:3", HARNESS), true},
        {ABORT TWO("f /a.c:3", HARNESS), false},
        {ABORT TWO("f (/t+0x2)", "LLVMFuzzerTestOneInput (/t+0x1)"), false},
        {ABORT TOP("f /h.c:3"), false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Testcase) testcase = testcase_of(cases[i].report);
        g_assert_cmpint(testcase->is_in_harness, ==, cases[i].is_in_harness);
    }
}

static void a_name_holds_while_its_function_moves_and_a_variant_has_three_frames(void)
{
    static const struct {
        const char *one, *other;
        bool has_key, has_name, has_variant;
    } pairs[] = {
        {ABORT TOP("f /a.c:13") BEGINS_AT("10"), ABORT TOP("f /a.c:23") BEGINS_AT("20"), false,
         true, true},
        {ABORT TOP("f /a.c:13") BEGINS_AT("10"), ABORT TOP("f /a.c:13") BEGINS_AT("11"), true,
         false, true},
        {ABORT TOP("f /a.c:13") BEGINS_AT("0"), ABORT TOP("f /a.c:13"), true, true, true},
        {ABORT TOP("f /a.c") BEGINS_AT("10"), ABORT TOP("f /a.c") BEGINS_AT("20"), true, true,
         true},
        {ABORT TOP("f /x/a.c:3"), ABORT TOP("f /y/a.c:3"), true, true, false},
        {ABORT TWO("f (/t+0x1)", "g (/t+0x5)"), ABORT TWO("f (/t+0x2)", "h (/t+0x5)"), true, true,
         false},
        {ABORT TOP("f (/t+0x1)"), ABORT TOP("f (/t+0x2)"), true, true, false},
        {ABORT THREE("f /a.c:3", "g /a.c:8", "h /a.c:9"),
         ABORT THREE("f /a.c:3", "g /a.c:8", "i /a.c:9"), true, true, false},
        {ABORT FOUR("f /a.c:3", "g /a.c:8", "h /a.c:9", "i /a.c:1"),
         ABORT FOUR("f /a.c:3", "g /a.c:7", "h /a.c:9", "j /a.c:1"), true, true, true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Testcase) one = testcase_of(pairs[i].one);
        g_autoptr(Testcase) other = testcase_of(pairs[i].other);
        if (g_str_equal(one->key, other->key) != pairs[i].has_key ||
            g_str_equal(one->name, other->name) != pairs[i].has_name ||
            g_str_equal(one->variant, other->variant) != pairs[i].has_variant)
            g_test_fail_printf("pair %zu", i + 1);
    }
}

static void a_reliable_input_is_more_useful_than_a_command_or_a_telling_kind(void)
{
    g_autoptr(Testcase) testcase = testcase_of(ABORT);
    g_assert_cmpint(testcase_usefulness(testcase), ==, 0);
    text_set(&testcase->kind, "heap-buffer-overflow");
    g_assert_cmpint(testcase_usefulness(testcase), ==, 1);
    text_set(&testcase->command, "./fuzzer input");
    g_assert_cmpint(testcase_usefulness(testcase), ==, 3);
    testcase->repeat = REPEAT_YES;
    g_assert_cmpint(testcase_usefulness(testcase), ==, MOST_USEFULNESS);
    testcase->is_flaky = true;
    g_assert_cmpint(testcase_usefulness(testcase), ==, 3);
}

static void an_excerpt_begins_six_lines_before_the_report(void)
{
    g_autoptr(GPtrArray) lines = strings_new();
    strings_add(lines, "ERROR: libFuzzer: deadly signal");
    g_autofree char *bare = crash_excerpt(lines);
    g_assert_cmpstr(bare, ==, "ERROR: libFuzzer: deadly signal\n");

    for (int i = 1; i <= 8; i++)
        g_ptr_array_insert(lines, 0, g_strdup_printf("%d", i));
    g_autofree char *excerpt = crash_excerpt(lines);
    g_assert_cmpstr(excerpt, ==, "6\n5\n4\n3\n2\n1\nERROR: libFuzzer: deadly signal\n");

    g_ptr_array_set_size(lines, 8);
    g_assert_null(crash_excerpt(lines));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/testcase/title", a_title_names_the_access_and_the_statement_to_blame);
    g_test_add_func("/testcase/helper", a_helper_and_the_caller_are_named_beside_the_statement);
    g_test_add_func("/testcase/harness", a_crash_is_in_the_harness_when_it_is_in_that_file);
    g_test_add_func("/testcase/names",
                    a_name_holds_while_its_function_moves_and_a_variant_has_three_frames);
    g_test_add_func("/testcase/usefulness",
                    a_reliable_input_is_more_useful_than_a_command_or_a_telling_kind);
    g_test_add_func("/testcase/excerpt", an_excerpt_begins_six_lines_before_the_report);
    return g_test_run();
}
