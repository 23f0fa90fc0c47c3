/* Reads FuzzBench's data.csv, which has a row for each snapshot of each trial. */
#include "base/table.h"
#include "base/text.h"
#include "stopping/timeline/tables.h"

enum {
    BENCHMARK,
    FUZZER,
    TRIAL,
    TIME,
    EDGES,
    N_REQUIRED
};

typedef struct {
    const char *path;
    const TableReader *table;
    int columns[N_REQUIRED];
    int experiment_column, crash_key_column, bugs_column; /* -1 when absent */

    GPtrArray *trials;
    guint first_trial;           /* the first that this table added */
    GHashTable *trial_numbers;   /* by identity, counted from `first_trial` */
    GHashTable *crash_positions; /* by identity and crash key: 1 + a position in the crashes */
    GPtrArray *warnings;
} FuzzBenchReader;

/* A snapshot repeats once for each crash key, and a key can recur: only its first time counts. */
static void add_crash_key(Trial *trial, GHashTable *positions, const char *identity,
                          const char *key, double time_s)
{
    g_autofree char *both = g_strconcat(identity, "\n", key, NULL);
    size_t position = tally_get(positions, both);
    if (position) {
        RecordedCrash *known = &g_array_index(trial->crashes, RecordedCrash, position - 1);
        known->time_s = MIN(known->time_s, time_s);
        return;
    }

    trial_add_crash(trial, (RecordedCrash){.time_s = time_s, .bug = g_strdup(key)});
    tally_add(positions, both, trial->crashes->len);
}

static bool add_snapshot(const FuzzBenchReader *reader, Trial *trial, const char *identity,
                         GError **error)
{
    const TableReader *table = reader->table;
    Tick tick = tick_at(0);
    if (!table_required_count(table, reader->columns[TIME], &tick.time_s, error))
        return false;
    if (!table_count(table, reader->columns[EDGES], &tick.values[MEASURE_COVERAGE], error))
        return false;
    if (!table_count(table, reader->bugs_column, &tick.bugs, error))
        return false;
    g_array_append_val(trial->samples, tick);

    if (reader->crash_key_column >= 0)
        trial_record_crashes(trial);

    const char *key = table_text(table, reader->crash_key_column);
    if (*key)
        add_crash_key(trial, reader->crash_positions, identity, key, tick.time_s);
    return true;
}

static bool read_row(const FuzzBenchReader *reader, GError **error)
{
    const TableReader *table = reader->table;
    const char *experiment = table_text(table, reader->experiment_column);
    const char *subject = table_text(table, reader->columns[BENCHMARK]);
    const char *fuzzer = table_text(table, reader->columns[FUZZER]);
    const char *name = table_text(table, reader->columns[TRIAL]);
    if (!names_a_trial(subject, fuzzer, name)) {
        warning_add(reader->warnings, NO_TRIAL_WARNING, reader->path, table_line(table));
        return true;
    }

    g_autofree char *identity = g_strjoin("\n", experiment, subject, fuzzer, name, NULL);
    size_t number = reader->first_trial + string_number(reader->trial_numbers, identity);
    if (number == reader->trials->len) {
        Trial *trial = trial_new(subject, fuzzer, name);
        trial->experiment = g_strdup(experiment);
        g_ptr_array_add(reader->trials, trial);
    }

    return add_snapshot(reader, reader->trials->pdata[number], identity, error);
}

bool fuzzbench_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error)
{
    const char *path = source->files->pdata[0];
    g_autoptr(TableReader) table = table_open(path, "edges_covered", error);
    if (!table)
        return false;

    g_autoptr(GHashTable) trial_numbers = string_map_new(NULL);
    g_autoptr(GHashTable) crash_positions = string_map_new(NULL);
    FuzzBenchReader reader = {.path = path,
                              .table = table,
                              .experiment_column = table_column(table, "experiment"),
                              .crash_key_column = table_column(table, "crash_key"),
                              .bugs_column = table_column(table, "bugs_covered"),
                              .trials = trials,
                              .first_trial = trials->len,
                              .trial_numbers = trial_numbers,
                              .crash_positions = crash_positions,
                              .warnings = warnings};
    if (!table_require(table, "benchmark fuzzer trial_id time edges_covered", reader.columns,
                       error))
        return false;

    while (table_next(table, error))
        if (!read_row(&reader, error))
            return false;

    for (guint i = reader.first_trial; i < trials->len; i++)
        trial_finish(trials->pdata[i]);
    return !table_failed(table);
}
