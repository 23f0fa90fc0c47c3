#include "program/function_index.h"

/* With a search through all namesakes, this would take minutes. */
static void finds_each_of_many_namesakes(void)
{
    const size_t count = 50000;
    g_autoptr(FunctionIndex) index = function_index_new();
    for (size_t i = 0; i < count; i++) {
        g_autofree char *file = g_strdup_printf("d%zu/util.c", i);
        function_index_add(index, file, "init", 1);
    }

    for (size_t i = 0; i < count; i++) {
        g_autofree char *file = g_strdup_printf("/src/p/d%zu/util.c", i);
        g_assert_cmpint(function_index_find(index, file, "init", 1), ==, i);
        g_assert_cmpint(function_index_find(index, "util.c", "init", 1), ==, FUNCTION_AMBIGUOUS);
    }
    g_assert_cmpint(function_index_find(index, "", "init", 1), ==, FUNCTION_AMBIGUOUS);
    g_assert_cmpint(function_index_find(index, "d1/other.c", "init", 1), ==, FUNCTION_ABSENT);
}

static void prefers_the_whole_path_then_the_line(void)
{
    g_autoptr(FunctionIndex) index = function_index_new();
    function_index_add(index, "lib/a.cc", "f(int)", 10);
    function_index_add(index, "a.cc", "f(int)", 10);
    function_index_add(index, "a.cc", "f(char)", 20);
    function_index_add(index, "", "g", 0);

    g_assert_cmpint(function_index_find(index, "/p/lib/a.cc", "f", 0), ==, 0);
    g_assert_cmpint(function_index_find(index, "/p/a.cc", "f", 12), ==, 1);
    g_assert_cmpint(function_index_find(index, "/p/a.cc", "f", 22), ==, 2);
    g_assert_cmpint(function_index_find(index, "/p/b.c", "g", 5), ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/function-index/namesakes", finds_each_of_many_namesakes);
    g_test_add_func("/function-index/ties", prefers_the_whole_path_then_the_line);
    return g_test_run();
}
