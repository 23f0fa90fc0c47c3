#include "program/predictions.h"

#include "base/table.h"
#include "base/text.h"

#include <math.h>

static SubjectPredictions subject_new(void)
{
    return (SubjectPredictions){function_index_new(),
                                g_array_new(false, false, sizeof(Prediction))};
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

static void add_row(SubjectPredictions *subject, const char *file, const char *function,
                    unsigned line, Prediction row)
{
    function_index_add(subject->index, file, function, line);
    g_array_append_val(subject->rows, row);
}

static SubjectPredictions *find_or_add_subject(Predictions *predictions, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    SubjectPredictions *subject = g_hash_table_lookup(predictions->subjects, key);
    if (!subject) {
        *(subject = g_new(SubjectPredictions, 1)) = subject_new();
        g_hash_table_insert(predictions->subjects, g_steal_pointer(&key), subject);
    }
    return subject;
}

Predictions *predictions_load(const char *path, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "function", error);
    if (!table)
        return NULL;
    int subject = table_column(table, "subject"), file = table_column(table, "file"),
        line = table_column(table, "line");
    int function = table_column(table, "function"), probability = table_column(table, "prob_vuln"),
        flagged = table_column(table, "flagged");
    if (probability < 0 && flagged < 0)
        return fail_null(
            error, "%s: has neither the column 'prob_vuln' nor 'flagged'; make it with vppredict",
            path);
    g_autoptr(Predictions) predictions = g_new(Predictions, 1);
    *predictions =
        (Predictions){g_strdup(path), string_map_new((GDestroyNotify)subject_free), subject_new()};
    while (table_next(table, error)) {
        Prediction row;
        if (!table_number(table, probability, &row.probability, error))
            return NULL;
        if (probability >= 0 && !(row.probability >= 0 && row.probability <= 1)) {
            table_bad_cell(table, probability, "a probability from 0 to 1", error);
            return NULL;
        }
        row.flagged = row.probability >= DEFAULT_CUTOFF;
        if (flagged >= 0 && !table_bool(table, flagged, &row.flagged, error))
            return NULL;
        unsigned number = (unsigned)g_ascii_strtoull(table_text(table, line), NULL, 10);
        add_row(&predictions->all, table_text(table, file), table_text(table, function), number,
                row);
        add_row(find_or_add_subject(predictions, table_text(table, subject)),
                table_text(table, file), table_text(table, function), number, row);
    }
    if (table_failed(table))
        return NULL;
    return predictions->all.rows->len ? g_steal_pointer(&predictions)
                                      : fail_null(error, "%s: the table has no rows", path);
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
    return g_file_test("predictions.csv", G_FILE_TEST_EXISTS) ? "predictions.csv" : NULL;
}
