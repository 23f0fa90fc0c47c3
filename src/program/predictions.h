/* predictions.csv, as the commands after vppredict read it. */
#pragma once

#include "program/function_index.h"

/* A function is flagged from this probability on. */
#define DEFAULT_CUTOFF 0.3

typedef struct {
    double probability; /* NaN when the table only has flags */
    bool flagged;
} Prediction;

/* The rows of one subject. */
typedef struct {
    FunctionIndex *index;
    GArray *rows; /* Prediction */
} SubjectPredictions;

typedef struct {
    char *path;
    GHashTable *subjects;   /* lower-case name -> SubjectPredictions */
    SubjectPredictions all; /* the rows of every subject */
} Predictions;

/* The table that a --predictions option means: NULL for "none", and without the option
 * predictions.csv if there is one. */
const char *predictions_path(const char *option);
/* A table without the column `flagged` is flagged at DEFAULT_CUTOFF. */
Predictions *predictions_load(const char *path, GError **error);
void predictions_free(Predictions *predictions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictions, predictions_free)

/* The rows of this subject. When the table has none, it gives all rows, since a project and its
 * campaigns need not share a name. */
const SubjectPredictions *predictions_for(const Predictions *predictions, const char *subject);
