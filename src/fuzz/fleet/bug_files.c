#include "fuzz/fleet/bug_files.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/fleet.h"

static char *path_of(const Bug *bug, const char *name, const char *number, const char *suffix)
{
    return g_strconcat(FLEET_BUGS_FOLDER "/", bug->id, "/", name, number, suffix, NULL);
}

static bool is_taken(const Bug *bug, const Testcase *own, const char *input)
{
    for (guint i = 0; i < bug->testcases->len; i++) {
        const Testcase *testcase = bug->testcases->pdata[i];
        if (testcase != own && g_str_equal(testcase->input, input))
            return true;
    }
    return false;
}

/* "" for the first, and then ".2" and so on. */
static char *free_number(const Bug *bug, const Testcase *testcase, const char *name)
{
    for (size_t i = 1;; i++) {
        g_autofree char *number = i > 1 ? g_strdup_printf(".%zu", i) : g_strdup("");
        g_autofree char *input = path_of(bug, name, number, "");
        if (!is_taken(bug, testcase, input))
            return g_steal_pointer(&number);
    }
}

bool bug_files_write(const char *folder, const Bug *bug, Testcase *testcase, const GString *input,
                     const GString *report, GError **error)
{
    const char *name = testcase->is_minimized ? "minimized" : "input";
    g_autofree char *number = free_number(bug, testcase, name);

    testcase->bytes = input->len;
    g_free(testcase->input);
    g_free(testcase->report);
    testcase->input = path_of(bug, name, number, "");
    testcase->report =
        path_of(bug, testcase->is_minimized ? "minimized-report" : "report", number, ".txt");
    return file_write_below(folder, testcase->input, input, error) &&
           file_write_below(folder, testcase->report, report, error);
}

bool bug_files_copy(const char *folder, const Bug *bug, Testcase *testcase, const char *from,
                    GError **error)
{
    g_autoptr(GString) input = file_read_or_empty(from, testcase->input);
    g_autoptr(GString) report = file_read_or_empty(from, testcase->report);
    return bug_files_write(folder, bug, testcase, input, report, error);
}
