/* NAME.options, as people type it. */
#include "fuzz/fleet/options_file.h"
#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"

typedef struct {
    GHashTable *flags;
    GStrv environment;
    GPtrArray *warnings;
    GError *error;
} Options;

static void options_clear(Options *options)
{
    g_hash_table_unref(options->flags);
    g_strfreev(options->environment);
    g_ptr_array_unref(options->warnings);
    g_clear_error(&options->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static Options read_text(const char *text)
{
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autofree char *path = g_build_filename(scratch->path, "a.options", NULL);
    g_assert_true(file_overwrite(path, text, strlen(text), NULL));

    Options options = {.flags = string_map_new(g_free), .warnings = strings_new()};
    options_file_read(path, options.flags, &options.environment, options.warnings, &options.error);
    return options;
}

static void quotes_comments_and_odd_blanks_reach_no_flag(void)
{
    g_auto(Options) options = read_text("; for the parser\r"
                                        "[LibFuzzer] # flags\r"
                                        "Max_Len =\u00a01024  # checked\r"
                                        "  only_ascii: '1' ; for now\r"
                                        "[asan]\r"
                                        "detect_leaks = \"0\"\r"
                                        "suppressions = my list\r"
                                        "[env]\r"
                                        "Prompt = \"a:b\" # c=d\r");

    g_assert_no_error(options.error);
    g_assert_cmpstr(g_hash_table_lookup(options.flags, "max_len"), ==, "1024");
    g_assert_cmpstr(g_hash_table_lookup(options.flags, "only_ascii"), ==, "1");
    g_assert_cmpstr(g_environ_getenv(options.environment, "ASAN_OPTIONS"), ==,
                    "detect_leaks=0:suppressions='my list'");
    g_assert_cmpstr(g_environ_getenv(options.environment, "Prompt"), ==, "\"a:b\" # c=d");
}

static void what_is_not_used_is_named(void)
{
    g_auto(Options) options = read_text("[libfuzzer]\nfork = 2\n[asna]\nverbosity = 1\n");

    g_assert_cmpuint(g_hash_table_size(options.flags), ==, 0);
    g_assert_cmpuint(options.warnings->len, ==, 2);
    g_assert_nonnull(strstr(options.warnings->pdata[1], "verbosity of [asna]"));
}

static void a_bad_line_has_its_number(void)
{
    g_auto(Options) early = read_text("\nmax_len = 1\n");
    g_assert_nonnull(strstr(early.error->message, "a.options:2: expected a section"));

    g_auto(Options) bare = read_text("[libfuzzer]\nmax_len = 1\nonly_ascii\n");
    g_assert_nonnull(strstr(bare.error->message, "a.options:3:"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/options-file/typed", quotes_comments_and_odd_blanks_reach_no_flag);
    g_test_add_func("/options-file/unused", what_is_not_used_is_named);
    g_test_add_func("/options-file/bad-line", a_bad_line_has_its_number);
    return g_test_run();
}
