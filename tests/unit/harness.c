/* NAME.options, as people type it. */
#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/fleet/target.h"

#include <sys/stat.h>

static void quotes_comments_and_odd_blanks_reach_no_flag(void)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(GString) options = g_string_new("[LibFuzzer]\r"
                                              "Max_Len =\u00a01024  # checked\r"
                                              "only_ascii: '1' ; for now\r"
                                              "[asan]\r"
                                              "detect_leaks = \"0\"\r"
                                              "[env]\r"
                                              "Prompt = \"a\" # b\r");
    g_assert_true(file_write_below(scratch->path, "a", options, NULL));
    g_assert_true(file_write_below(scratch->path, "a.options", options, NULL));

    g_autofree char *path = g_build_filename(scratch->path, "a", NULL);
    g_assert_cmpint(chmod(path, 0700), ==, 0);
    Harness harness = {.name = "a", .path = path, .kind = &libfuzzer_kind};
    g_auto(HarnessCommand) command = {0};
    g_assert_true(harness_command(&harness, scratch->path, 0, &command, NULL));

    g_assert_cmpstr(command.words[1], ==, "-max_len=1024");
    g_assert_cmpstr(command.words[2], ==, "-only_ascii=1");
    g_assert_true(
        g_str_has_suffix(g_environ_getenv(command.environment, "ASAN_OPTIONS"), "detect_leaks=0"));
    g_assert_cmpstr(g_environ_getenv(command.environment, "Prompt"), ==, "\"a\" # b");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/harness/options", quotes_comments_and_odd_blanks_reach_no_flag);
    return g_test_run();
}
