#include "stopping/timeline/crash_list.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"

/* Enough to get past a library's frames to the project's. */
#define KEPT_FRAMES 8
#define NAMES_IN_WARNING 3

typedef struct {
    const char *folder;
    const char *path;
    const TableReader *table;
    int time_column, report_time_column, report_column, bug_column;
    BugRule rule;
    GPtrArray *without_report; /* the logs that hold no sanitizer report */
} CrashListReader;

static bool read_log(RecordedCrash *recorded, const char *path, BugRule rule, GError **error)
{
    g_autoptr(Crash) crash = crash_read(path, error);
    if (!crash)
        return false;

    recorded->bug = crash_bug_key(crash, rule);
    recorded->stack = strings_new();
    for (guint i = 0; i < MIN(crash->frames->len, KEPT_FRAMES); i++) {
        const Frame *frame = &g_array_index(crash->frames, Frame, i);
        strings_add(recorded->stack, frame->file);
        strings_add(recorded->stack, frame->function);
    }
    return true;
}

/* The row's own id names the bug, or else the log that the row points to, if it has either. */
static bool identify_bug(const CrashListReader *reader, RecordedCrash *crash, GError **error)
{
    const char *bug = table_text(reader->table, reader->bug_column);
    if (*bug) {
        crash->bug = g_strdup(bug);
        return true;
    }

    g_autofree char *report = g_strdup(table_text(reader->table, reader->report_column));
    if (!*report)
        return true;

    g_strdelimit(report, "\\", '/');
    const char *base = g_path_is_absolute(report) ? "/" : reader->folder;
    g_autofree char *log = g_build_filename(base, report, NULL);
    if (!read_log(crash, log, reader->rule, error)) {
        g_prefix_error(error, "%s:%zu: ", reader->path, table_line(reader->table));
        return false;
    }

    if (!crash->bug)
        strings_add(reader->without_report, report);
    return true;
}

static bool read_row(const CrashListReader *reader, Trial *trial, GError **error)
{
    RecordedCrash crash = {0};
    if (!table_amount(reader->table, reader->time_column, &crash.time_s, error))
        return false;
    if (!table_number(reader->table, reader->report_time_column, &crash.report_s, error))
        return false;
    if (!identify_bug(reader, &crash, error))
        return false;

    trial_add_crash(trial, crash);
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

    g_autoptr(GPtrArray) without_report = strings_new();
    CrashListReader reader = {.folder = folder,
                              .path = path,
                              .table = table,
                              .time_column = table_column(table, "time_s"),
                              .report_time_column = table_column(table, "report_s"),
                              .report_column = table_column(table, "report"),
                              .bug_column = table_column(table, "bug"),
                              .rule = rule,
                              .without_report = without_report};

    trial_record_crashes(trial);
    while (table_next(table, error))
        if (!read_row(&reader, trial, error))
            return false;

    if (without_report->len) {
        g_autofree char *names = strings_summary(without_report, NAMES_IN_WARNING);
        warning_add(warnings,
                    "%s: no sanitizer report in %s; each counts as a crash and not as a bug", path,
                    names);
    }
    return !table_failed(table);
}
