/* Reads the plot_data of AFL and AFL++, whose columns and clock differ from release to release. */
#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "stopping/timeline/crash_list.h"
#include "stopping/timeline/fuzzer_stats.h"
#include "stopping/timeline/tables.h"

#include <math.h>
#include <string.h>

/* Before 3.10c there is no count of edges, only the share of a map of this size that is in use. */
#define CLASSIC_MAP_SIZE 65536
/* A later date must be in milliseconds. */
#define LATEST_DATE_S 1e11
/* A clock that falls by more than this was started again. */
#define RESTART_FALL_S 60
#define MAX_FALLS_IN_A_ROW 2

enum {
    TIME,
    CRASHES,
    MAP_SHARE,
    N_REQUIRED
};

static Trial *name_trial(const char *folder, GHashTable *stats)
{
    const char *banner = g_hash_table_lookup(stats, "afl_banner");
    const char *subject = "unknown";
    if (banner && *banner)
        subject = path_name(banner);

    const char *version = g_hash_table_lookup(stats, "afl_version");
    bool is_aflpp = version && strstr(version, "++");

    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *name = g_build_filename(path_name(parent), path_name(absolute), NULL);
    return trial_new(subject, is_aflpp ? "aflpp" : "afl", name);
}

static bool read_tick(const TableReader *table, const int *columns, int edges_column, Tick *tick,
                      GError **error)
{
    *tick = tick_at(0);
    if (!table_required_count(table, columns[TIME], &tick->time_s, error))
        return false;
    if (!table_required_count(table, columns[CRASHES], &tick->values[MEASURE_CRASHES], error))
        return false;
    if (edges_column >= 0)
        return table_required_count(table, edges_column, &tick->values[MEASURE_COVERAGE], error);

    double share;
    if (!text_to_share(table_text(table, columns[MAP_SHARE]), &share))
        return table_bad_cell(table, columns[MAP_SHARE], "a percentage", error);
    tick->values[MEASURE_COVERAGE] = round(share * CLASSIC_MAP_SIZE);
    return true;
}

static bool is_date(const Tick *tick)
{
    return tick->time_s > LONGEST_TRIAL_S;
}

/* A repeated header is skipped, and so is a row that was cut off when the fuzzer was killed. */
static bool is_skipped(const TableReader *table, const char *path, GPtrArray *warnings)
{
    if (*table_text(table, 0) == '#')
        return true;

    size_t width = table_header(table)->len;
    if (table_width(table) >= width && *table_text(table, (int)width - 1))
        return false;

    warning_add(warnings, "%s:%zu: the row is cut off, and is skipped", path, table_line(table));
    return true;
}

static bool read_rows(GArray *rows, TableReader *table, const char *path, GPtrArray *warnings,
                      GError **error)
{
    int columns[N_REQUIRED];
    int edges_column = table_column(table, "edges_found");
    if (!table_require(table, "relative_time|unix_time saved_crashes|unique_crashes map_size",
                       columns, error))
        return false;

    table_allow_ragged(table);
    while (table_next(table, error)) {
        if (is_skipped(table, path, warnings))
            continue;

        Tick tick;
        if (!read_tick(table, columns, edges_column, &tick, error))
            return false;

        if (tick.time_s > LATEST_DATE_S)
            return table_bad_cell(table, columns[TIME], "seconds, not milliseconds", error);
        if (rows->len && is_date(&tick) != is_date(&g_array_index(rows, Tick, 0)))
            return fail(error,
                        "%s:%zu: mixes dates with times since the start, as when another version "
                        "of AFL++ resumed it; split the file at this line",
                        path, table_line(table));
        g_array_append_val(rows, tick);
    }
    return !table_failed(table);
}

/* Some releases start the clock again on a resume, so the later runs are moved behind the earlier.
 * A time that falls row after row is no resume: the table was sorted in another order. */
static bool join_resumed_runs(GArray *rows, const char *path, GError **error)
{
    Tick *row = (Tick *)rows->data;
    double resumed_at_s = 0;
    size_t falls_in_a_row = 0;

    for (guint i = 1; i < rows->len; i++) {
        bool has_fallen = row[i].time_s + resumed_at_s < row[i - 1].time_s;
        falls_in_a_row = has_fallen ? falls_in_a_row + 1 : 0;
        if (falls_in_a_row > MAX_FALLS_IN_A_ROW)
            return fail(error,
                        "%s: its rows are not in order of time; sort them by the first column",
                        path);

        if (row[i].time_s + resumed_at_s < row[i - 1].time_s - RESTART_FALL_S)
            resumed_at_s = row[i - 1].time_s;
        row[i].time_s += resumed_at_s;
    }
    return true;
}

/* Turns dates into ages, and returns the date that age 0 has for the last run. fuzzer_stats gives
 * that run's start, and nothing was fuzzed between the row before it and then. */
static double count_from_start(GArray *rows, double last_start_s)
{
    Tick *row = (Tick *)rows->data;
    double zero_date_s = fmin(last_start_s, row[0].time_s);
    double previous_s = zero_date_s;

    for (guint i = 0; i < rows->len; i++) {
        if (previous_s < last_start_s && row[i].time_s >= last_start_s)
            zero_date_s += last_start_s - previous_s;
        previous_s = row[i].time_s;
        row[i].time_s -= zero_date_s;
    }
    return zero_date_s + fmax(last_start_s - previous_s, 0);
}

/* The heading does not say which clock it is: AFL++ of spring 2021 calls ages unix_time. Rows are
 * left out while nothing changes, so the last row need not be the end of the run. */
static bool set_times(GArray *rows, const char *path, GHashTable *stats, bool has_edges,
                      GError **error)
{
    if (!rows->len)
        return true;

    Tick end = tick_at(fuzzer_stats_number(stats, "run_time"));
    if (is_date(&g_array_index(rows, Tick, 0))) {
        g_array_sort(rows, tick_compare);
        double zero_date_s = count_from_start(rows, fuzzer_stats_number(stats, "start_time"));
        end.time_s = fuzzer_stats_number(stats, "last_update") - zero_date_s;
    } else if (!join_resumed_runs(rows, path, error)) {
        return false;
    }

    end.values[MEASURE_CRASHES] = fmax(fuzzer_stats_number(stats, "saved_crashes"),
                                       fuzzer_stats_number(stats, "unique_crashes"));
    if (has_edges)
        end.values[MEASURE_COVERAGE] = fuzzer_stats_number(stats, "edges_found");

    if (end.time_s > g_array_index(rows, Tick, rows->len - 1).time_s)
        g_array_append_val(rows, end);
    return true;
}

bool plot_data_load(const Source *source, BugRule rule, GPtrArray *trials, GPtrArray *warnings,
                    GError **error)
{
    const char *path = source->files->pdata[0];
    g_autoptr(TableReader) table = table_open(path, "map_size", error);
    if (!table)
        return false;

    g_autoptr(GHashTable) stats = fuzzer_stats_load(source->folder);
    Trial *trial = name_trial(source->folder, stats);
    g_ptr_array_add(trials, trial);

    bool has_edges = table_column(table, "edges_found") >= 0;
    if (!read_rows(trial->samples, table, path, warnings, error))
        return false;
    if (!set_times(trial->samples, path, stats, has_edges, error))
        return false;
    if (!crash_list_load(trial, source->folder, rule, warnings, error))
        return false;

    trial_finish(trial);
    return true;
}
