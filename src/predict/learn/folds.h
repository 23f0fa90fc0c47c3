/* Divides a table's rows into folds, for cross-validation or for a test. */
#pragma once

#include "predict/learn/dataset.h"

/* Repeated stratified k-fold cross-validation, as in Green Fuzzing, section 4.2.3. With `folds` 0,
 * one project is left out at a time instead, which is our addition. */
typedef struct {
    size_t folds, repeats;
} Scheme;

/* Each repeat assigns every row to a group, and each of its folds holds one group out. */
typedef struct {
    const Dataset *dataset;
    size_t count;           /* over all repeats */
    GPtrArray *assignments; /* for each repeat, a guint32 for each row: its group */
    GArray *held_out;       /* guint32: for each fold of a repeat, the group that it tests on */
    bool by_subject;        /* the groups are the dataset's subjects */
} Folds;

/* Fails, naming the cause, when the table is too small or too one-sided for the scheme. */
Folds *folds_new(const Dataset *dataset, Scheme scheme, guint64 seed, GError **error);
/* For a separate test table: each project that has both classes is a fold. */
Folds *folds_for_test(const Dataset *dataset, GError **error);
void folds_free(Folds *folds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folds, folds_free)

/* The rows outside a fold and those in it, as arrays of guint32. */
typedef struct {
    GArray *training, *test;
} FoldRows;

FoldRows folds_split(const Folds *folds, size_t fold);
void fold_rows_clear(FoldRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FoldRows, fold_rows_clear)
