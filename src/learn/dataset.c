#include "learn/dataset.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "stats/summary.h"

#include <math.h>
#include <string.h>

#define NOT_FEATURES                                                                               \
    "subject file function line end_line is_vuln prob_vuln flagged reached leads_to"

typedef struct {
    Dataset *dataset;
    GHashTable *subject_numbers;
    GArray *positions; /* int: each feature's column in the table being read */
    int subject, file, function, line, end_line, links, loc, label;
    char *default_subject;
} Loading;

static void add_feature(Dataset *dataset, const char *name)
{
    GArray *column = g_array_sized_new(false, false, sizeof(float), dataset->rows);
    for (float empty = NAN; column->len < dataset->rows;)
        g_array_append_val(column, empty);
    strings_add(dataset->features, name);
    g_ptr_array_add(dataset->columns, column);
}

static bool append_cell(GArray *column, const TableReader *table, int position, GError **error)
{
    double number;
    if (!table_number(table, position, &number, error))
        return false;
    if (fabs(number) > 1e30)
        return table_bad_cell(table, position, "a number of at most 1e30", error);
    float value = (float)number;
    g_array_append_val(column, value);
    return true;
}

static bool load_row(Loading *loading, const TableReader *table, GError **error)
{
    Dataset *dataset = loading->dataset;
    if (loading->function >= 0 && !*table_text(table, loading->function))
        return table_bad_cell(table, loading->function,
                              "a function's name; if this is a row of totals, remove it", error);
    for (guint i = 0; i < dataset->columns->len; i++)
        if (!append_cell(dataset->columns->pdata[i], table,
                         g_array_index(loading->positions, int, i), error))
            return false;
    if (!append_cell(dataset->loc, table, loading->loc, error))
        return false;

    const char *subject =
        loading->subject < 0 ? loading->default_subject : table_text(table, loading->subject);
    guint32 number = string_number(loading->subject_numbers, subject);
    if (number == dataset->subjects->len)
        strings_add(dataset->subjects, subject);
    g_array_append_val(dataset->subject_of, number);
    dataset->rows++;

    if (loading->label >= 0) {
        bool is_vuln;
        if (!table_bool(table, loading->label, &is_vuln, error))
            return false;
        g_array_append_val(dataset->labels, is_vuln);
        return true;
    }

    GStringChunk *strings = dataset->strings;
    RowName name = {.file = g_string_chunk_insert_const(strings, table_text(table, loading->file)),
                    .function =
                        g_string_chunk_insert(strings, table_text(table, loading->function))};
    if (loading->links >= 0)
        name.links = g_string_chunk_insert(strings, table_text(table, loading->links));
    bool read = table_number(table, loading->line, &name.line, error) &&
                table_number(table, loading->end_line, &name.end_line, error);
    g_array_append_val(dataset->names, name);
    return read;
}

static void find_columns(Loading *loading, const TableReader *table, bool take_all)
{
    Dataset *dataset = loading->dataset;
    const GPtrArray *header = table_header(table);
    for (guint i = 0; take_all && i < header->len; i++) {
        const char *name = header->pdata[i];
        if (*name && !text_in(name, NOT_FEATURES) && strings_find(dataset->features, name) < 0)
            add_feature(dataset, name);
    }
    g_array_set_size(loading->positions, 0);
    for (guint i = 0; i < dataset->features->len; i++) {
        int position = strings_find(header, dataset->features->pdata[i]);
        int absent = strings_find(dataset->absent, dataset->features->pdata[i]);
        g_array_append_val(loading->positions, position);
        if (position >= 0 && absent >= 0)
            g_ptr_array_remove_index(dataset->absent, absent);
    }
    loading->subject = table_column(table, "subject");
    loading->file = table_column(table, "file");
    loading->function = table_column(table, "function");
    loading->line = table_column(table, "line");
    loading->end_line = table_column(table, "end_line");
    loading->links = table_column(table, "leads_to");
    loading->loc = table_column(table, "loc");
}

static bool load_table(Loading *loading, const char *path, bool take_all, bool labelled,
                       GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "loc|function|is_vuln", error);
    if (!table)
        return false;
    find_columns(loading, table, take_all);
    loading->label = labelled ? table_column(table, "is_vuln") : -1;
    if (labelled && loading->label < 0)
        return fail(error, "%s: the column 'is_vuln' is missing; add it with vpfeat label", path);
    g_autofree char *stem = loading->default_subject =
        g_strndup(path_name(path), strcspn(path_name(path), "."));
    size_t before = loading->dataset->rows;
    while (table_next(table, error))
        if (!load_row(loading, table, error))
            return false;
    return !table_failed(table) &&
           (loading->dataset->rows > before || fail(error, "%s: the table has no rows", path));
}

Dataset *dataset_load(const GPtrArray *paths, const GPtrArray *features, bool labelled,
                      GError **error)
{
    g_autoptr(Dataset) dataset = g_new(Dataset, 1);
    *dataset = (Dataset){0,
                         strings_new(),
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         strings_new(),
                         g_array_new(false, false, sizeof(float)),
                         strings_new(),
                         g_array_new(false, false, sizeof(guint32)),
                         g_array_new(false, false, sizeof(guint8)),
                         g_array_new(false, false, sizeof(RowName)),
                         g_string_chunk_new(65536)};
    for (guint i = 0; features && i < features->len; i++) {
        add_feature(dataset, features->pdata[i]);
        strings_add(dataset->absent, features->pdata[i]);
    }
    g_autoptr(GHashTable) subject_numbers = string_map_new(NULL);
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(int));
    Loading loading = {
        .dataset = dataset, .subject_numbers = subject_numbers, .positions = positions};
    for (guint i = 0; i < paths->len; i++)
        if (!load_table(&loading, paths->pdata[i], !features, labelled, error))
            return NULL;
    return g_steal_pointer(&dataset);
}

void dataset_free(Dataset *dataset)
{
    if (!dataset)
        return;
    g_ptr_array_unref(dataset->features);
    g_ptr_array_unref(dataset->columns);
    g_ptr_array_unref(dataset->absent);
    g_array_unref(dataset->loc);
    g_ptr_array_unref(dataset->subjects);
    g_array_unref(dataset->subject_of);
    g_array_unref(dataset->labels);
    g_array_unref(dataset->names);
    g_string_chunk_free(dataset->strings);
    g_free(dataset);
}

float *dataset_column(const Dataset *dataset, size_t feature)
{
    return (float *)((GArray *)dataset->columns->pdata[feature])->data;
}

bool dataset_column_is_empty(const Dataset *dataset, size_t feature)
{
    const float *values = dataset_column(dataset, feature);
    for (size_t row = 0; row < dataset->rows; row++)
        if (!isnan(values[row]))
            return false;
    return true;
}

double dataset_column_mean(const Dataset *dataset, size_t feature)
{
    const float *values = dataset_column(dataset, feature);
    double sum = 0, count = 0;
    for (size_t row = 0; row < dataset->rows; row++) {
        sum += isnan(values[row]) ? 0 : values[row];
        count += !isnan(values[row]);
    }
    return count > 0 ? sum / count : NAN;
}

size_t dataset_positives(const Dataset *dataset)
{
    size_t count = 0;
    for (guint row = 0; row < dataset->labels->len; row++)
        count += dataset->labels->data[row];
    return count;
}

void dataset_centre_projects(Dataset *dataset)
{
    const guint32 *subject_of = (guint32 *)dataset->subject_of->data;
    for (guint feature = 0; feature < dataset->columns->len; feature++) {
        float *values = dataset_column(dataset, feature);
        g_autofree Summary *projects = g_new0(Summary, dataset->subjects->len);
        for (size_t row = 0; row < dataset->rows; row++) {
            values[row] = copysignf(log1pf(fabsf(values[row])), values[row]);
            summary_add(&projects[subject_of[row]], values[row]);
        }
        for (size_t row = 0; row < dataset->rows; row++)
            values[row] -= (float)projects[subject_of[row]].mean;
    }
}

bool dataset_has_ccn_floor(const Dataset *dataset)
{
    int ccn = strings_find(dataset->features, "ccn");
    size_t at_floor = 0;
    for (size_t row = 0; ccn >= 0 && row < dataset->rows; row++) {
        if (dataset_column(dataset, ccn)[row] < 2)
            return false;
        at_floor += dataset_column(dataset, ccn)[row] == 2;
    }
    return at_floor > dataset->rows / 10;
}

void dataset_apply_ccn_floor(Dataset *dataset)
{
    int ccn = strings_find(dataset->features, "ccn"),
        per_loc = strings_find(dataset->features, "ccn_loc");
    for (size_t row = 0; ccn >= 0 && row < dataset->rows; row++) {
        if (dataset_column(dataset, ccn)[row] != 1)
            continue;
        dataset_column(dataset, ccn)[row] = 2;
        if (per_loc >= 0)
            dataset_column(dataset, per_loc)[row] *= 2;
    }
}
