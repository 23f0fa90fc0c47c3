#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/crash_list.h"
#include "campaign/tables.h"

#include <math.h>
#include <string.h>

/* Before 3.10c there is no count of edges, only the share of a map of this size that is in use. */
#define CLASSIC_MAP_SIZE 65536
#define LATEST_DATE_S 1e11

enum {
    TIME,
    CRASHES,
    MAP_SHARE,
    N_REQUIRED
};

/* Name -> value. Empty when there is no fuzzer_stats. */
static GHashTable *load_stats(const char *folder)
{
    GHashTable *stats = string_map_new(g_free);
    g_autofree char *path = g_build_filename(folder, "fuzzer_stats", NULL);
    g_autoptr(Input) input = input_open(path, NULL);
    g_autoptr(GPtrArray) lines = input ? input_lines(input, NULL) : NULL;
    for (guint i = 0; lines && i < lines->len; i++) {
        g_auto(GStrv) parts = g_strsplit(lines->pdata[i], ":", 2);
        if (parts[0] && parts[1])
            g_hash_table_insert(stats, g_strdup(g_strstrip(parts[0])),
                                g_strdup(g_strstrip(parts[1])));
    }
    return stats;
}

static double stat_number(GHashTable *stats, const char *name)
{
    const char *text = g_hash_table_lookup(stats, name);
    double number;
    return text && text_to_number(text, &number) ? number : NAN;
}

double afl_stat(const char *folder, const char *name)
{
    g_autoptr(GHashTable) stats = load_stats(folder);
    return stat_number(stats, name);
}

char *afl_stat_text(const char *folder, const char *name)
{
    g_autoptr(GHashTable) stats = load_stats(folder);
    return g_strdup(g_hash_table_lookup(stats, name));
}

static Trial *name_trial(const char *folder, GHashTable *stats)
{
    const char *banner = g_hash_table_lookup(stats, "afl_banner"),
               *version = g_hash_table_lookup(stats, "afl_version");
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *name = g_build_filename(path_name(parent), path_name(absolute), NULL);
    return trial_new(banner && *banner ? path_name(banner) : "unknown",
                     version && strstr(version, "++") ? "aflpp" : "afl", name);
}

static bool read_tick(const TableReader *table, const int *columns, int edges, Tick *tick,
                      GError **error)
{
    double share;
    *tick = tick_at(0);
    if (!table_time(table, columns[TIME], &tick->time_s, error) ||
        !table_time(table, columns[CRASHES], &tick->values[MEASURE_CRASHES], error))
        return false;
    if (edges >= 0)
        return table_time(table, edges, &tick->values[MEASURE_COVERAGE], error);
    if (!text_to_share(table_text(table, columns[MAP_SHARE]), &share))
        return table_bad_cell(table, columns[MAP_SHARE], "a percentage", error);
    tick->values[MEASURE_COVERAGE] = round(share * CLASSIC_MAP_SIZE);
    return true;
}

static bool is_date(const Tick *tick)
{
    return tick->time_s > LONGEST_TRIAL_S;
}

/* Is it a header again, or a row that a kill cut off? */
static bool is_skipped(const TableReader *table, const char *path, GPtrArray *warnings)
{
    size_t width = table_header(table)->len;
    if (*table_text(table, 0) == '#')
        return true;
    if (table_width(table) >= width && *table_text(table, (int)width - 1))
        return false;

    warning_add(warnings, "%s:%zu: the row is cut off, and is skipped", path, table_line(table));
    return true;
}

static bool read_rows(GArray *rows, TableReader *table, const char *path, GPtrArray *warnings,
                      GError **error)
{
    int columns[N_REQUIRED], edges = table_column(table, "edges_found");
    if (!table_require(table, "relative_time|unix_time saved_crashes|unique_crashes map_size",
                       columns, error))
        return false;

    table_allow_ragged(table);
    while (table_next(table, error)) {
        Tick tick;
        if (is_skipped(table, path, warnings))
            continue;
        if (!read_tick(table, columns, edges, &tick, error))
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

/* Some releases start the clock again on a resume. Time that keeps falling was sorted so. */
static bool join_resumed_runs(GArray *rows, const char *path, GError **error)
{
    Tick *row = (Tick *)rows->data;
    double resumed_at_s = 0;
    size_t falls_in_a_row = 0;

    for (guint i = 1; i < rows->len; i++) {
        bool has_fallen = row[i].time_s + resumed_at_s < row[i - 1].time_s;
        falls_in_a_row = has_fallen ? falls_in_a_row + 1 : 0;
        if (falls_in_a_row > 2)
            return fail(error,
                        "%s: its rows are not in order of time; sort them by the first column",
                        path);

        if (row[i].time_s + resumed_at_s < row[i - 1].time_s - 60)
            resumed_at_s = row[i - 1].time_s;
        row[i].time_s += resumed_at_s;
    }
    return true;
}

/* Turns dates into ages, and returns the date that age 0 has for the last run. fuzzer_stats gives
 * that run's start, and nothing was fuzzed between the row before it and then. */
static double count_from_start(GArray *rows, double last_start)
{
    Tick *row = (Tick *)rows->data;
    double zero = fmin(last_start, row[0].time_s), previous = zero;

    for (guint i = 0; i < rows->len; i++) {
        if (previous < last_start && row[i].time_s >= last_start)
            zero += last_start - previous;
        previous = row[i].time_s;
        row[i].time_s -= zero;
    }
    return zero + fmax(last_start - previous, 0);
}

/* The heading does not say which clock it is: AFL++ of spring 2021 calls ages unix_time. Rows are
 * left out while nothing changes, so the last row need not be the end of the run. */
static bool set_times(GArray *rows, const char *path, GHashTable *stats, bool has_edges,
                      GError **error)
{
    if (!rows->len)
        return true;

    Tick end = tick_at(stat_number(stats, "run_time"));
    if (is_date(&g_array_index(rows, Tick, 0))) {
        g_array_sort(rows, tick_compare);
        end.time_s = stat_number(stats, "last_update") -
                     count_from_start(rows, stat_number(stats, "start_time"));
    } else if (!join_resumed_runs(rows, path, error)) {
        return false;
    }

    end.values[MEASURE_CRASHES] =
        fmax(stat_number(stats, "saved_crashes"), stat_number(stats, "unique_crashes"));
    end.values[MEASURE_COVERAGE] = has_edges ? stat_number(stats, "edges_found") : NAN;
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
    g_autoptr(GHashTable) stats = load_stats(source->folder);
    Trial *trial = name_trial(source->folder, stats);
    g_ptr_array_add(trials, trial);
    if (!read_rows(trial->samples, table, path, warnings, error) ||
        !set_times(trial->samples, path, stats, table_column(table, "edges_found") >= 0, error) ||
        !crash_list_load(trial, source->folder, rule, warnings, error))
        return false;
    trial_finish(trial);
    return true;
}
