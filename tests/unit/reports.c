/* The readers, on real reports that come without a source tree. */
#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "predict/findings/formats.h"
#include "program/paths.h"

#define SUFFIX ".expected.tsv"

/* A finding is one tool, file and line. */
static void add_place(GPtrArray *places, const char *tool, const char *file, unsigned line)
{
    g_autofree char *path = path_normalize(file);
    g_autofree char *place = g_strdup_printf("%s %s:%u", tool, path, line);
    if (strings_find(places, place) < 0)
        strings_add(places, place);
}

static char *joined(GPtrArray *places)
{
    strings_sort(places);
    g_ptr_array_add(places, NULL);
    return g_strjoinv("\n", (char **)places->pdata);
}

static void check_report(const void *data)
{
    const char *answer = data;
    g_autofree char *path = g_strndup(answer, strlen(answer) - strlen(SUFFIX));
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = report_read(path, &error);
    g_assert_no_error(error);
    g_autoptr(GPtrArray) found = strings_new();
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = &g_array_index(report->findings, Finding, i);
        add_place(found, finding->tool, finding->file, finding->line);
    }
    g_autoptr(GPtrArray) expected = strings_new();
    g_autoptr(TableReader) table = table_open(answer, "tool", NULL);
    while (table_next(table, NULL))
        add_place(expected, table_text(table, 0), table_text(table, 1),
                  g_ascii_strtoull(table_text(table, 2), NULL, 10));
    g_autofree char *left = joined(found), *right = joined(expected);
    g_assert_cmpstr(left, ==, right);
}

static void skip(void)
{
    g_test_skip("../shared is absent");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autofree char *folder = g_strconcat(g_getenv("GREENFUZZ_SHARED"), "/data/reports", NULL);
    g_autoptr(GPtrArray) files = folder ? folder_files(folder, NULL) : NULL;
    if (!files)
        g_test_add_func("/reports", skip);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *name = g_strconcat("/reports/", files->pdata[i], NULL);
        if (g_str_has_suffix(name, SUFFIX))
            g_test_add_data_func_full(name, g_build_filename(folder, files->pdata[i], NULL),
                                      check_report, g_free);
    }
    return g_test_run();
}
