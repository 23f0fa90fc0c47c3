/* What is stored of a fuzzer's environment and command. */
#include "fuzz/bugs/upgrade.h"

#include <string.h>

static Fuzzer *honggfuzz_with(const char *options, GStrv environment)
{
    g_autofree char *line = g_strconcat("/bin/honggfuzz ", options, " -- /bin/true", NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return fuzzer_new((const char **)words, "/", environment);
}

static char *repeat_command(const Fuzzer *fuzzer)
{
    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    return invocation_shell_command(invocation);
}

static void values_on_the_command_line_are_withheld(void)
{
    char *environment[] = {"LD_PRELOAD=kept.so", NULL};
    g_autoptr(Fuzzer) live = honggfuzz_with(
        "-E A=word1 -E A=word2 -EB=word3 -qE C=word4 --env D=word5 --env=E=word6 -E LD_BIND_NOW=1",
        environment);
    g_autofree char *text = fuzzer_to_text(live, true);
    g_assert_null(strstr(text, "word"));

    g_autoptr(Fuzzer) stored = fuzzer_from_text(text);
    g_assert_cmpstr(stored->key, ==, live->key);
    g_assert_true(fuzzer_lacks_values(stored));
    g_assert_false(fuzzer_lacks_values(live));

    const Fuzzer *both[] = {live, stored};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autofree char *command = repeat_command(both[i]);
        g_assert_true(g_str_has_prefix(command, ": needs A B C D E; cd / && env "));
        g_assert_nonnull(strstr(command, " LD_PRELOAD=kept.so"));
        g_assert_nonnull(strstr(command, " LD_BIND_NOW=1"));
        g_assert_null(strstr(command, "word"));
    }
}

static void only_what_differs_is_named(void)
{
    char *ours[] = {"HOME=/h", "LANG=C", "PATH=/bin", NULL};
    char *script[] = {"HOME=/h", "LANG=de", "PATH=/x", "PWD=/x", "MY_ASAN_OPTIONS=x", NULL};
    char *fleet[] = {"PATH=/x", "VPFUZZ_TARGETS_FOLDER=/x", NULL};

    g_autofree char *of_script = environment_withheld(script, ours);
    g_autofree char *of_fleet = environment_withheld(fleet, ours);
    g_assert_cmpstr(of_script, ==, "LANG MY_ASAN_OPTIONS PATH");
    g_assert_cmpstr(of_fleet, ==, "");
}

static void old_commands_lose_their_values(void)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"cd /a && /t env A=b \"$input\"", "cd /a && /t env A=b \"$input\""},
        {"cd /a && env URL=word /t=1 x=y", ": needs URL; cd /a && /t=1 x=y"},
        {"(input='/a b'; cd ' && env ' && cp \"$input\" f && env 'B=it'\\''s\n /word' LD_PRELOAD=x "
         "A= /t)",
         "(input='/a b'; : needs A B; cd ' && env ' && cp \"$input\" f && env LD_PRELOAD=x /t)"},
        {"cd /a && env 'CUT=wor", "cd /a &&"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *once = upgrade_command(cases[i][0]);
        g_autofree char *twice = upgrade_command(once);
        g_assert_cmpstr(once, ==, cases[i][1]);
        g_assert_cmpstr(twice, ==, once);
    }
}

static void output_is_filtered_across_pieces(void)
{
    OutputFilter filter = {0};
    g_autoptr(GString) kept = g_string_new(NULL);

    for (const char *at = "[+] AFL_TARGET_ENV with value A=word\nnext\n"; *at; at++) {
        char piece = *at;
        g_string_append_len(kept, &piece, (gssize)environment_filter_output(&filter, &piece, 1));
    }
    g_assert_cmpstr(kept->str, ==, "[+] AFL_TARGET_ENV with value \nnext\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/environment/command-line", values_on_the_command_line_are_withheld);
    g_test_add_func("/environment/names", only_what_differs_is_named);
    g_test_add_func("/environment/old-commands", old_commands_lose_their_values);
    g_test_add_func("/environment/output", output_is_filtered_across_pieces);
    return g_test_run();
}
