#include "campaign/crash_list.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"

/* Enough to get past a library's frames to the project's. */
#define KEPT_FRAMES 8

static bool read_log(RecordedCrash *recorded, const char *path, BugRule rule, GError **error)
{
    g_autoptr(Crash) crash = crash_read(path, error);
    if (!crash)
        return false;
    recorded->bug = crash_bug_key(crash, rule);
    recorded->stack = strings_new();
    for (guint i = 0; i < MIN(crash->frames->len, KEPT_FRAMES); i++) {
        strings_add(recorded->stack, g_array_index(crash->frames, Frame, i).file);
        strings_add(recorded->stack, g_array_index(crash->frames, Frame, i).function);
    }
    return true;
}

bool crash_list_load(Trial *trial, const char *folder, BugRule rule, GPtrArray *warnings,
                     GError **error)
{
    g_autofree char *path = folder_find(folder, "{crashes.csv,Crashes.csv,CRASHES.CSV}");
    if (!path)
        return true;
    g_autoptr(TableReader) table = table_open(path, "time_s", error);
    if (!table)
        return false;
    int time = table_column(table, "time_s"), report = table_column(table, "report"),
        bug = table_column(table, "bug");
    g_autoptr(GPtrArray) without_report = strings_new();
    trial_record_crashes(trial);
    while (table_next(table, error)) {
        RecordedCrash crash = {0};
        if (!table_amount(table, time, &crash.time_s, error) ||
            !table_number(table, table_column(table, "report_s"), &crash.report_s, error))
            return false;
        g_autofree char *relative = g_strdelimit(g_strdup(table_text(table, report)), "\\", '/');
        g_autofree char *log =
            g_build_filename(g_path_is_absolute(relative) ? "/" : folder, relative, NULL);
        if (*table_text(table, bug)) {
            crash.bug = g_strdup(table_text(table, bug));
        } else if (*relative && !read_log(&crash, log, rule, error)) {
            g_prefix_error(error, "%s:%zu: ", path, table_line(table));
            return false;
        }
        if (*relative && !crash.bug)
            strings_add(without_report, relative);
        trial_add_crash(trial, crash);
    }
    g_autofree char *names = strings_summary(without_report, 3);
    if (without_report->len)
        warning_add(warnings,
                    "%s: no sanitizer report in %s; each counts as a crash and not as a bug", path,
                    names);
    return !table_failed(table);
}
