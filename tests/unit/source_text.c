/* The readers of source text, patches and links, on the cases that are easy to get wrong. */
#include "predict/features/links.h"
#include "program/git.h"
#include "program/outline.h"

static guint functions_under(const char *condition)
{
    g_autofree char *text =
        g_strdup_printf("#if %s\nint f(void) { return 0; }\n#endif\n", condition);
    g_autoptr(GArray) functions = outline_functions(text);
    return functions->len;
}

static void only_a_condition_that_cannot_hold_hides_functions(void)
{
    g_assert_cmpuint(functions_under("0"), ==, 0);
    g_assert_cmpuint(functions_under("0 /* old */"), ==, 0);
    g_assert_cmpuint(functions_under("0 && A"), ==, 0);
    g_assert_cmpuint(functions_under("0 || A"), ==, 1);
    g_assert_cmpuint(functions_under("0 && A || B"), ==, 1);
    g_assert_cmpuint(functions_under("0x10 < A"), ==, 1);
}

static void a_path_that_is_cut_off_names_no_file(void)
{
    g_autoptr(GPtrArray) changes = git_parse_patch("diff --git x\n--- \"a/\n");
    for (guint i = 0; i < changes->len; i++)
        g_assert_null(((FileChange *)changes->pdata[i])->old_path);
}

static void the_bar_of_an_operator_parts_no_names(void)
{
    const LinkRow rows[] = {
        {.name = "f",
         .file = "a.cc",
         .cell = "operator|(A, A)|A::operator|=|operator|||f|operator|"},
        {.name = "operator|(A, A)", .file = "a.cc", .cell = ""},
        {.name = "A::operator|=", .file = "a.cc", .cell = ""},
        {.name = "operator||", .file = "a.cc", .cell = ""},
        {.name = "operator|", .file = "a.cc", .cell = ""},
    };
    g_autoptr(GPtrArray) links = links_read(rows, G_N_ELEMENTS(rows));

    const guint32 expected[] = {1, 2, 3, 0, 4};
    const GArray *targets = links->pdata[0];
    g_assert_cmpmem(targets->data, targets->len * sizeof(guint32), expected, sizeof expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source-text/outline", only_a_condition_that_cannot_hold_hides_functions);
    g_test_add_func("/source-text/patch", a_path_that_is_cut_off_names_no_file);
    g_test_add_func("/source-text/links", the_bar_of_an_operator_parts_no_names);
    return g_test_run();
}
