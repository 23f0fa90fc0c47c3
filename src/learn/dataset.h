/* Feature tables in memory, column by column. An empty cell is NaN. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *file, *function;
    double line, end_line;
    const char *links; /* the cell of leads_to, or NULL without that column */
} RowName;

typedef struct {
    size_t rows;
    GPtrArray *features; /* names */
    GPtrArray *columns;  /* GArray of float, one for each feature */
    GPtrArray *absent;   /* wanted features that no table has; their columns are empty */
    GArray *loc;         /* float, as in the table: the baseline */
    GPtrArray *subjects;
    GArray *subject_of; /* guint32 */
    GArray *labels;     /* guint8; empty unless labelled */
    GArray *names;      /* RowName; empty when labelled */
    GStringChunk *strings;
} Dataset;

/* `features` names the columns to read; NULL takes all that are not names or labels. */
Dataset *dataset_load(const GPtrArray *paths, const GPtrArray *features, bool labelled,
                      GError **error);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

float *dataset_column(const Dataset *dataset, size_t feature);
bool dataset_column_is_empty(const Dataset *dataset, size_t feature);
/* Of the cells that are not empty. */
double dataset_column_mean(const Dataset *dataset, size_t feature);
size_t dataset_positives(const Dataset *dataset);

/* Replaces each value by its logarithm less its project's mean, so that "large for this project"
 * means the same everywhere. No label is used, so nothing leaks between folds. */
void dataset_centre_projects(Dataset *dataset);
/* Green Fuzzing's ccn is never below 2. Does this table's seem to be theirs? */
bool dataset_has_ccn_floor(const Dataset *dataset);
void dataset_apply_ccn_floor(Dataset *dataset);
