#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/tables.h"

#include <math.h>

enum {
    SUBJECT,
    FUZZER,
    TRIAL,
    MINUTES,
    CRASHES,
    FUNCTIONS,
    N_REQUIRED
};

/* The table repeats each campaign for every model and cutoff; this names one such pair. */
static char *model_choice(const TableReader *table, const int columns[2], GError **error)
{
    double cutoff;
    if (!table_number(table, columns[1], &cutoff, error))
        return NULL;
    g_autofree char *model = g_ascii_strdown(table_text(table, columns[0]), -1);
    return g_strdup_printf("%s %g", model, cutoff);
}

/* Subject -> its model and cutoff. Empty when there is no such file. */
static GHashTable *load_choices(const char *folder, GError **error)
{
    g_autoptr(GHashTable) choices = string_map_new(g_free);
    g_autofree char *path = folder_find(folder, "ml_model_config.csv");
    if (!path)
        return g_steal_pointer(&choices);
    g_autoptr(TableReader) table = table_open(path, "subject", error);
    int columns[3];
    if (!table || !table_require(table, "model cutoff subject", columns, error))
        return NULL;
    while (table_next(table, error)) {
        char *choice = model_choice(table, columns, error);
        if (!choice)
            return NULL;
        g_hash_table_insert(choices, g_strdup(table_text(table, columns[2])), choice);
    }
    return table_failed(table) ? NULL : g_steal_pointer(&choices);
}

typedef struct {
    const char *path;
    TableReader *table;
    int columns[N_REQUIRED], choice[2], seeds, vulnerable, bugs, all_bugs;
    GHashTable *configured, *seen_choices; /* by subject */
    GHashTable *by_identity;               /* -> Trial */
    char *first_seeds;
    GPtrArray *warnings;
} Reading;

static Trial *find_or_add_trial(Reading *r, GPtrArray *trials)
{
    const char *subject = table_text(r->table, r->columns[SUBJECT]),
               *fuzzer = table_text(r->table, r->columns[FUZZER]);
    const char *seeds = table_text(r->table, r->seeds);
    r->first_seeds = r->first_seeds ? r->first_seeds : g_strdup(seeds);
    g_autofree char *name =
        g_strconcat(table_text(r->table, r->columns[TRIAL]),
                    g_str_equal(seeds, r->first_seeds) ? NULL : " ", seeds, NULL);
    g_autofree char *identity = g_strjoin("\n", subject, fuzzer, name, NULL);
    Trial *trial = g_hash_table_lookup(r->by_identity, identity);
    if (!trial) {
        trial = trial_new(subject, fuzzer, name);
        trial->unit = UNIT_BLOCKS;
        g_ptr_array_add(trials, trial);
        g_hash_table_insert(r->by_identity, g_steal_pointer(&identity), trial);
    }
    return trial;
}

static bool read_row(Reading *r, GPtrArray *trials, GError **error)
{
    const char *subject = table_text(r->table, r->columns[SUBJECT]);
    if (!names_a_trial(subject, table_text(r->table, r->columns[FUZZER]),
                       table_text(r->table, r->columns[TRIAL]))) {
        warning_add(r->warnings, NO_TRIAL_WARNING, r->path, table_line(r->table));
        return true;
    }

    g_autofree char *choice = model_choice(r->table, r->choice, error);
    if (!choice)
        return false;
    const char *configured = r->choice[0] >= 0 ? g_hash_table_lookup(r->configured, subject) : NULL;
    const char *seen = g_hash_table_lookup(r->seen_choices, subject);
    if (!seen)
        g_hash_table_insert(r->seen_choices, g_strdup(subject), g_strdup(choice));
    if (configured && !g_str_equal(configured, choice))
        return true;
    if (!configured && seen && !g_str_equal(seen, choice))
        return fail(error,
                    "%s:%zu: %s comes with several models or cutoffs; name one in an "
                    "ml_model_config.csv beside this file",
                    r->path, table_line(r->table), subject);
    Trial *trial = find_or_add_trial(r, trials);
    Tick tick = tick_at(0);
    bool read =
        table_time(r->table, r->columns[MINUTES], &tick.time_s, error) &&
        table_count(r->table, r->columns[CRASHES], &tick.values[MEASURE_CRASHES], error) &&
        table_count(r->table, r->columns[FUNCTIONS], &tick.values[MEASURE_FUNCTIONS], error) &&
        table_count(r->table, r->vulnerable, &tick.values[MEASURE_VULNERABLE], error) &&
        table_count(r->table, r->bugs, &tick.bugs, error) &&
        table_count(r->table, r->all_bugs, &trial->subject_bugs, error);
    tick.time_s *= 60;
    g_array_append_val(trial->samples, tick);
    return read;
}

static bool check_subjects(const Reading *r, const GPtrArray *trials, guint first, GError **error)
{
    for (guint i = first; i < trials->len; i++)
        g_hash_table_remove(r->seen_choices, ((Trial *)trials->pdata[i])->subject);
    g_autoptr(GPtrArray) lost = string_map_keys(r->seen_choices);
    return !lost->len ||
           fail(error,
                "%s: has no rows for the model and cutoff that ml_model_config.csv names for %s",
                r->path, (char *)lost->pdata[0]);
}

bool green_table_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error)
{
    const char *path = source->files->pdata[0];
    g_autoptr(GHashTable) configured = load_choices(source->folder, error);
    g_autoptr(TableReader) table = configured ? table_open(path, "n_fct_src_cov", error) : NULL;
    if (!table)
        return false;
    g_autoptr(GHashTable) seen_choices = string_map_new(g_free);
    g_autoptr(GHashTable) by_identity = string_map_new(NULL);
    Reading reading = {path,
                       table,
                       {0},
                       {table_column(table, "model"), table_column(table, "cutoff")},
                       table_column(table, "seed_type"),
                       table_column(table, "n_dfc_src_cov"),
                       table_column(table, "n_bug_trg"),
                       table_column(table, "n_bug_all"),
                       configured,
                       seen_choices,
                       by_identity,
                       NULL,
                       warnings};
    guint first = trials->len;
    bool read = table_require(table, "subject fuzzer trial_nr timeout n_crash_trg n_fct_src_cov",
                              reading.columns, error);
    while (read && table_next(table, error))
        read = read_row(&reading, trials, error);
    g_free(reading.first_seeds);
    for (guint i = first; i < trials->len; i++)
        trial_finish(trials->pdata[i]);
    return read && !table_failed(table) && check_subjects(&reading, trials, first, error);
}
