#include "program/predictions.h"

#include "base/table.h"
#include "base/text.h"

#define DEFAULT_PATH "predictions.csv"

/* Positions in the table; -1 for a column that it lacks. */
typedef struct {
    int subject, file, function, line, probability, flagged;
} Columns;

static SubjectPredictions subject_new(void)
{
    return (SubjectPredictions){
        .index = function_index_new(),
        .rows = g_array_new(false, false, sizeof(Prediction)),
    };
}

static void subject_clear(SubjectPredictions *subject)
{
    function_index_free(subject->index);
    g_array_unref(subject->rows);
}

static void subject_free(SubjectPredictions *subject)
{
    subject_clear(subject);
    g_free(subject);
}

static void subject_add(SubjectPredictions *subject, const char *file, const char *function,
                        unsigned line, Prediction prediction)
{
    function_index_add(subject->index, file, function, line);
    g_array_append_val(subject->rows, prediction);
}

static SubjectPredictions *find_or_add_subject(Predictions *predictions, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    SubjectPredictions *subject = g_hash_table_lookup(predictions->subjects, key);
    if (subject)
        return subject;

    subject = g_new(SubjectPredictions, 1);
    *subject = subject_new();
    g_hash_table_insert(predictions->subjects, g_steal_pointer(&key), subject);
    return subject;
}

static bool read_prediction(const TableReader *table, const Columns *columns,
                            Prediction *prediction, GError **error)
{
    if (!table_number(table, columns->probability, &prediction->probability, error))
        return false;

    /* An empty cell is NaN, which is not in range either. */
    bool is_in_range = prediction->probability >= 0 && prediction->probability <= 1;
    if (columns->probability >= 0 && !is_in_range)
        return table_bad_cell(table, columns->probability, "a probability from 0 to 1", error);

    if (columns->flagged >= 0)
        return table_bool(table, columns->flagged, &prediction->flagged, error);

    prediction->flagged = prediction->probability >= DEFAULT_CUTOFF;
    return true;
}

static bool read_row(Predictions *predictions, const TableReader *table, const Columns *columns,
                     GError **error)
{
    Prediction prediction;
    if (!read_prediction(table, columns, &prediction, error))
        return false;

    const char *subject = table_text(table, columns->subject);
    const char *file = table_text(table, columns->file);
    const char *function = table_text(table, columns->function);
    unsigned line = (unsigned)g_ascii_strtoull(table_text(table, columns->line), NULL, 10);

    subject_add(&predictions->all, file, function, line, prediction);
    subject_add(find_or_add_subject(predictions, subject), file, function, line, prediction);
    return true;
}

Predictions *predictions_load(const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "function", error);
    if (!table)
        return NULL;

    Columns columns = {
        .subject = table_column(table, "subject"),
        .file = table_column(table, "file"),
        .function = table_column(table, "function"),
        .line = table_column(table, "line"),
        .probability = table_column(table, "prob_vuln"),
        .flagged = table_column(table, "flagged"),
    };
    if (columns.probability < 0 && columns.flagged < 0)
        return fail_null(
            error, "%s: has neither the column 'prob_vuln' nor 'flagged'; make it with vppredict",
            path);

    g_autoptr(Predictions) predictions = g_new(Predictions, 1);
    *predictions = (Predictions){
        .path = g_strdup(path),
        .subjects = string_map_new((GDestroyNotify)subject_free),
        .all = subject_new(),
    };

    while (table_next(table, error))
        if (!read_row(predictions, table, &columns, error))
            return NULL;
    if (table_failed(table))
        return NULL;

    if (predictions->all.rows->len == 0)
        return fail_null(error, "%s: the table has no rows", path);
    return g_steal_pointer(&predictions);
}

void predictions_free(Predictions *predictions)
{
    if (!predictions)
        return;

    g_free(predictions->path);
    g_hash_table_unref(predictions->subjects);
    subject_clear(&predictions->all);
    g_free(predictions);
}

const SubjectPredictions *predictions_for(const Predictions *predictions, const char *subject)
{
    g_autofree char *key = g_ascii_strdown(subject, -1);
    const SubjectPredictions *own = g_hash_table_lookup(predictions->subjects, key);
    return own ? own : &predictions->all;
}

const char *predictions_path(const char *option)
{
    if (option)
        return g_str_equal(option, "none") ? NULL : option;

    return g_file_test(DEFAULT_PATH, G_FILE_TEST_EXISTS) ? DEFAULT_PATH : NULL;
}
