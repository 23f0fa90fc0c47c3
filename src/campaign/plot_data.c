#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/crash_list.h"
#include "campaign/tables.h"

#include <math.h>
#include <string.h>

/* Before 3.10c there is no count of edges, only the share of a map of this size that is in use. */
#define CLASSIC_MAP_SIZE 65536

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
    if (!table_amount(table, columns[TIME], &tick->time_s, error) ||
        !table_amount(table, columns[CRASHES], &tick->values[MEASURE_CRASHES], error))
        return false;
    if (edges >= 0)
        return table_amount(table, edges, &tick->values[MEASURE_COVERAGE], error);
    if (!text_to_share(table_text(table, columns[MAP_SHARE]), &share))
        return table_bad_cell(table, columns[MAP_SHARE], "a percentage", error);
    tick->values[MEASURE_COVERAGE] = round(share * CLASSIC_MAP_SIZE);
    return true;
}

/* Rows are left out while nothing changes, so the last row need not be the end of the run. */
static void add_end(Trial *trial, GHashTable *stats, double start_epoch, bool has_edges)
{
    Tick end = tick_at(isnan(start_epoch) ? stat_number(stats, "run_time")
                                          : stat_number(stats, "last_update") - start_epoch);
    end.values[MEASURE_CRASHES] =
        fmax(stat_number(stats, "saved_crashes"), stat_number(stats, "unique_crashes"));
    end.values[MEASURE_COVERAGE] = has_edges ? stat_number(stats, "edges_found") : NAN;
    if (trial->samples->len && end.time_s > trial_end(trial)->time_s)
        g_array_append_val(trial->samples, end);
}

static bool read_rows(Trial *trial, TableReader *table, const char *path, GHashTable *stats,
                      GPtrArray *warnings, GError **error)
{
    int columns[N_REQUIRED], edges = table_column(table, "edges_found");
    if (!table_require(table, "relative_time|unix_time saved_crashes|unique_crashes map_size",
                       columns, error))
        return false;
    bool is_unix_time = table_column(table, "relative_time") < 0;
    double start_epoch = NAN, resumed_at_s = 0;
    table_allow_ragged(table);
    while (table_next(table, error)) {
        Tick tick;
        if (*table_text(table, 0) == '#')
            continue;
        if (table_width(table) < table_header(table)->len ||
            !*table_text(table, (int)table_header(table)->len - 1)) {
            warning_add(warnings, "%s:%zu: the row is cut off, and is skipped", path,
                        table_line(table));
            continue;
        }
        if (!read_tick(table, columns, edges, &tick, error))
            return false;
        if (is_unix_time && isnan(start_epoch))
            start_epoch = fmin(stat_number(stats, "start_time"), tick.time_s);
        tick.time_s -= is_unix_time ? start_epoch : 0;
        /* Some releases start the clock again on a resume. */
        if (trial->samples->len && tick.time_s + resumed_at_s < trial_end(trial)->time_s - 60)
            resumed_at_s = trial_end(trial)->time_s;
        tick.time_s += resumed_at_s;
        g_array_append_val(trial->samples, tick);
    }
    add_end(trial, stats, start_epoch, edges >= 0);
    return !table_failed(table);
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
    if (!read_rows(trial, table, path, stats, warnings, error) ||
        !crash_list_load(trial, source->folder, rule, warnings, error))
        return false;
    trial_finish(trial);
    return true;
}
