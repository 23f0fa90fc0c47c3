#include "base/table.h"
#include "base/text.h"
#include "campaign/tables.h"

enum {
    BENCHMARK,
    FUZZER,
    TRIAL,
    TIME,
    EDGES,
    N_REQUIRED
};

/* A snapshot repeats once for each crash key, and a key can recur: only its first time counts. */
static void add_crash_key(Trial *trial, GHashTable *positions, const char *identity,
                          const char *key, double time_s)
{
    g_autofree char *both = g_strconcat(identity, "\n", key, NULL);
    size_t position = tally_get(positions, both);
    if (position) {
        double *first_s = &g_array_index(trial->crashes, RecordedCrash, position - 1).time_s;
        *first_s = MIN(*first_s, time_s);
        return;
    }
    trial_add_crash(trial, (RecordedCrash){.time_s = time_s, .bug = g_strdup(key)});
    tally_add(positions, both, trial->crashes->len);
}

bool fuzzbench_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error)
{
    g_autoptr(TableReader) table = table_open(source->files->pdata[0], "edges_covered", error);
    int columns[N_REQUIRED];
    if (!table ||
        !table_require(table, "benchmark fuzzer trial_id time edges_covered", columns, error))
        return false;
    int experiment = table_column(table, "experiment"), key = table_column(table, "crash_key"),
        bugs = table_column(table, "bugs_covered");
    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    g_autoptr(GHashTable) crash_positions = string_map_new(NULL);
    guint first = trials->len;
    while (table_next(table, error)) {
        const char *subject = table_text(table, columns[BENCHMARK]),
                   *fuzzer = table_text(table, columns[FUZZER]);
        if (!names_a_trial(subject, fuzzer, table_text(table, columns[TRIAL]))) {
            warning_add(warnings, NO_TRIAL_WARNING, (char *)source->files->pdata[0],
                        table_line(table));
            continue;
        }

        g_autofree char *identity = g_strjoin("\n", table_text(table, experiment), subject, fuzzer,
                                              table_text(table, columns[TRIAL]), NULL);
        size_t number = first + string_number(numbers, identity);
        if (number == trials->len)
            g_ptr_array_add(trials, trial_new(subject, fuzzer, table_text(table, columns[TRIAL])));
        Trial *trial = trials->pdata[number];
        if (!trial->experiment)
            trial->experiment = g_strdup(table_text(table, experiment));

        Tick tick = tick_at(0);
        if (!table_time(table, columns[TIME], &tick.time_s, error) ||
            !table_count(table, columns[EDGES], &tick.values[MEASURE_COVERAGE], error) ||
            !table_count(table, bugs, &tick.bugs, error))
            return false;
        g_array_append_val(trial->samples, tick);
        if (key >= 0)
            trial_record_crashes(trial);
        if (*table_text(table, key))
            add_crash_key(trial, crash_positions, identity, table_text(table, key), tick.time_s);
    }
    for (guint i = first; i < trials->len; i++)
        trial_finish(trials->pdata[i]);
    return !table_failed(table);
}
