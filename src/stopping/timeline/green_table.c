/* Reads the table that Green Fuzzing's authors published. It repeats each campaign for every model
 * and cutoff, so one such pair, a "choice", is read for each subject. */
#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "stopping/timeline/tables.h"

#define MINUTE_S 60

enum {
    SUBJECT,
    FUZZER,
    TRIAL,
    MINUTES,
    CRASHES,
    FUNCTIONS,
    N_REQUIRED
};

/* The columns of ml_model_config.csv. */
enum {
    CONFIG_MODEL,
    CONFIG_CUTOFF,
    CONFIG_SUBJECT,
    N_CONFIG_COLUMNS
};

typedef struct {
    const char *path;
    TableReader *table;
    int columns[N_REQUIRED];

    /* These are -1 when absent. */
    int model_column, cutoff_column, seeds_column;
    int vulnerable_column, bugs_column, all_bugs_column;

    GHashTable *configured;   /* subject -> the choice in ml_model_config.csv */
    GHashTable *seen_choices; /* subject -> the choice in its first row */
    GHashTable *by_identity;  /* subject, fuzzer and name -> Trial */
    char *first_seeds;        /* the seed_type of the first trial */
    GPtrArray *warnings;
} GreenTableReader;

/* The row's model and cutoff as one text, which is equal for equal choices. */
static char *read_choice(const TableReader *table, int model_column, int cutoff_column,
                         GError **error)
{
    double cutoff;
    if (!table_number(table, cutoff_column, &cutoff, error))
        return NULL;

    g_autofree char *model = g_ascii_strdown(table_text(table, model_column), -1);
    return g_strdup_printf("%s %g", model, cutoff);
}

/* Subject -> its choice. Empty when the folder has no ml_model_config.csv. */
static GHashTable *load_choices(const char *folder, GError **error)
{
    g_autoptr(GHashTable) choices = string_map_new(g_free);
    g_autofree char *path = folder_find(folder, "ml_model_config.csv");
    if (!path)
        return g_steal_pointer(&choices);

    g_autoptr(TableReader) table = table_open(path, "subject", error);
    if (!table)
        return NULL;

    int columns[N_CONFIG_COLUMNS];
    if (!table_require(table, "model cutoff subject", columns, error))
        return NULL;

    while (table_next(table, error)) {
        char *choice = read_choice(table, columns[CONFIG_MODEL], columns[CONFIG_CUTOFF], error);
        if (!choice)
            return NULL;
        g_hash_table_insert(choices, g_strdup(table_text(table, columns[CONFIG_SUBJECT])), choice);
    }

    if (table_failed(table))
        return NULL;
    return g_steal_pointer(&choices);
}

static const char *required_text(const GreenTableReader *reader, int which)
{
    return table_text(reader->table, reader->columns[which]);
}

/* Trials' numbers repeat for each type of seeds, so any type but the first is added to the name. */
static char *trial_name(GreenTableReader *reader)
{
    const char *number = required_text(reader, TRIAL);
    const char *seeds = table_text(reader->table, reader->seeds_column);
    if (!reader->first_seeds)
        reader->first_seeds = g_strdup(seeds);

    if (g_str_equal(seeds, reader->first_seeds))
        return g_strdup(number);
    return g_strconcat(number, " ", seeds, NULL);
}

static Trial *find_or_add_trial(GreenTableReader *reader, GPtrArray *trials)
{
    const char *subject = required_text(reader, SUBJECT);
    const char *fuzzer = required_text(reader, FUZZER);
    g_autofree char *name = trial_name(reader);
    g_autofree char *identity = g_strjoin("\n", subject, fuzzer, name, NULL);

    Trial *trial = g_hash_table_lookup(reader->by_identity, identity);
    if (trial)
        return trial;

    trial = trial_new(subject, fuzzer, name);
    trial->unit = UNIT_BLOCKS;
    g_ptr_array_add(trials, trial);
    g_hash_table_insert(reader->by_identity, g_steal_pointer(&identity), trial);
    return trial;
}

static bool add_sample(const GreenTableReader *reader, Trial *trial, GError **error)
{
    const TableReader *table = reader->table;
    double minutes;
    if (!table_required_count(table, reader->columns[MINUTES], &minutes, error))
        return false;

    Tick tick = tick_at(minutes * MINUTE_S);
    if (!table_count(table, reader->columns[CRASHES], &tick.values[MEASURE_CRASHES], error))
        return false;
    if (!table_count(table, reader->columns[FUNCTIONS], &tick.values[MEASURE_FUNCTIONS], error))
        return false;
    if (!table_count(table, reader->vulnerable_column, &tick.values[MEASURE_VULNERABLE], error))
        return false;
    if (!table_count(table, reader->bugs_column, &tick.bugs, error))
        return false;
    if (!table_count(table, reader->all_bugs_column, &trial->subject_bugs, error))
        return false;

    g_array_append_val(trial->samples, tick);
    return true;
}

static bool read_row(GreenTableReader *reader, GPtrArray *trials, GError **error)
{
    const TableReader *table = reader->table;
    const char *subject = required_text(reader, SUBJECT);
    if (!names_a_trial(subject, required_text(reader, FUZZER), required_text(reader, TRIAL))) {
        warning_add(reader->warnings, NO_TRIAL_WARNING, reader->path, table_line(table));
        return true;
    }

    g_autofree char *choice =
        read_choice(table, reader->model_column, reader->cutoff_column, error);
    if (!choice)
        return false;

    const char *seen = g_hash_table_lookup(reader->seen_choices, subject);
    if (!seen)
        g_hash_table_insert(reader->seen_choices, g_strdup(subject), g_strdup(choice));

    const char *configured = NULL;
    if (reader->model_column >= 0)
        configured = g_hash_table_lookup(reader->configured, subject);
    if (configured && !g_str_equal(configured, choice))
        return true;
    if (!configured && seen && !g_str_equal(seen, choice))
        return fail(error,
                    "%s:%zu: %s comes with several models or cutoffs; name one in an "
                    "ml_model_config.csv beside this file",
                    reader->path, table_line(table), subject);

    Trial *trial = find_or_add_trial(reader, trials);
    return add_sample(reader, trial, error);
}

static bool read_rows(GreenTableReader *reader, GPtrArray *trials, GError **error)
{
    if (!table_require(reader->table, "subject fuzzer trial_nr timeout n_crash_trg n_fct_src_cov",
                       reader->columns, error))
        return false;

    while (table_next(reader->table, error))
        if (!read_row(reader, trials, error))
            return false;
    return !table_failed(reader->table);
}

/* Every subject of the table must have got a trial. This uses up `seen_choices`. */
static bool check_subjects(const GreenTableReader *reader, const GPtrArray *trials, guint first,
                           GError **error)
{
    for (guint i = first; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        g_hash_table_remove(reader->seen_choices, trial->subject);
    }

    g_autoptr(GPtrArray) lost = string_map_keys(reader->seen_choices);
    if (lost->len)
        return fail(
            error, "%s: has no rows for the model and cutoff that ml_model_config.csv names for %s",
            reader->path, (char *)lost->pdata[0]);
    return true;
}

bool green_table_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error)
{
    g_autoptr(GHashTable) configured = load_choices(source->folder, error);
    if (!configured)
        return false;

    const char *path = source->files->pdata[0];
    g_autoptr(TableReader) table = table_open(path, "n_fct_src_cov", error);
    if (!table)
        return false;

    g_autoptr(GHashTable) seen_choices = string_map_new(g_free);
    g_autoptr(GHashTable) by_identity = string_map_new(NULL);
    GreenTableReader reader = {.path = path,
                               .table = table,
                               .model_column = table_column(table, "model"),
                               .cutoff_column = table_column(table, "cutoff"),
                               .seeds_column = table_column(table, "seed_type"),
                               .vulnerable_column = table_column(table, "n_dfc_src_cov"),
                               .bugs_column = table_column(table, "n_bug_trg"),
                               .all_bugs_column = table_column(table, "n_bug_all"),
                               .configured = configured,
                               .seen_choices = seen_choices,
                               .by_identity = by_identity,
                               .warnings = warnings};

    guint first = trials->len;
    bool is_read = read_rows(&reader, trials, error);
    g_free(reader.first_seeds);
    if (!is_read)
        return false;

    for (guint i = first; i < trials->len; i++)
        trial_finish(trials->pdata[i]);
    return check_subjects(&reader, trials, first, error);
}
