#include "predict/learn/folds.h"

#include "predict/learn/streams.h"
#include "stats/random.h"

#define MIN_CLASS_ROWS 4
#define MIN_FOLDS 2

static Folds *empty_folds(const Dataset *dataset, bool by_subject)
{
    Folds *folds = g_new(Folds, 1);
    *folds = (Folds){
        .dataset = dataset,
        .assignments = g_ptr_array_new_with_free_func(g_free),
        .held_out = g_array_new(false, false, sizeof(guint32)),
        .by_subject = by_subject,
    };
    return folds;
}

void folds_free(Folds *folds)
{
    if (!folds)
        return;

    g_ptr_array_unref(folds->assignments);
    g_array_unref(folds->held_out);
    g_free(folds);
}

/* A project with one class only has no ROC curve, so it is never held out. */
static Folds *subject_folds(const Dataset *dataset)
{
    g_autofree bool *has_positive = g_new0(bool, dataset->subjects->len);
    g_autofree bool *has_negative = g_new0(bool, dataset->subjects->len);
    for (size_t row = 0; row < dataset->rows; row++) {
        if (dataset_label(dataset, row))
            has_positive[dataset_subject(dataset, row)] = true;
        else
            has_negative[dataset_subject(dataset, row)] = true;
    }

    Folds *folds = empty_folds(dataset, true);
    for (guint32 subject = 0; subject < dataset->subjects->len; subject++)
        if (has_positive[subject] && has_negative[subject])
            g_array_append_val(folds->held_out, subject);
    folds->count = folds->held_out->len;

    guint32 *assignment = g_memdup2(dataset->subject_of->data, dataset->rows * sizeof(guint32));
    g_ptr_array_add(folds->assignments, assignment);
    return folds;
}

/* Deals the rows of each class out to the groups in turn, so that all get the same mix. */
static guint32 *deal_rows(const Dataset *dataset, const guint32 *order, size_t groups)
{
    guint32 *assignment = g_new(guint32, dataset->rows);
    guint32 dealt_of_class[2] = {0};

    for (size_t i = 0; i < dataset->rows; i++) {
        guint32 row = order[i];
        guint8 label = dataset_label(dataset, row);
        assignment[row] = dealt_of_class[label] % groups;
        dealt_of_class[label]++;
    }
    return assignment;
}

static Folds *stratified_folds(const Dataset *dataset, Scheme scheme, guint64 seed)
{
    g_assert(scheme.folds > 0);

    Folds *folds = empty_folds(dataset, false);
    folds->count = scheme.folds * scheme.repeats;
    for (guint32 group = 0; group < scheme.folds; group++)
        g_array_append_val(folds->held_out, group);

    g_autofree guint32 *order = g_new(guint32, dataset->rows);
    for (guint32 row = 0; row < dataset->rows; row++)
        order[row] = row;

    g_autoptr(gsl_rng) random = random_new(seed, STREAM_FOLD_ASSIGNMENT);
    for (size_t repeat = 0; repeat < scheme.repeats; repeat++) {
        random_choose(random, order, dataset->rows, dataset->rows);
        g_ptr_array_add(folds->assignments, deal_rows(dataset, order, scheme.folds));
    }
    return folds;
}

static bool check_classes(const Dataset *dataset, Scheme scheme, GError **error)
{
    size_t positives = dataset_positives(dataset);
    size_t rarer = MIN(positives, dataset->rows - positives);
    if (rarer == 0)
        return fail(
            error,
            "%s function is labelled vulnerable, so there is one class only; see vpfeat label",
            positives ? "every" : "no");
    if (rarer >= MAX(scheme.folds, MIN_CLASS_ROWS))
        return true;

    const char *label = rarer == positives ? "vulnerable" : "not vulnerable";
    const char *advice = ", or use fewer folds with --cv";
    if (rarer < MIN_CLASS_ROWS)
        advice = " (" G_STRINGIFY(MIN_CLASS_ROWS) " at least)";
    return fail(error, "only %zu functions are labelled %s, too few for %zu folds; label more%s",
                rarer, label, MAX(scheme.folds, MIN_FOLDS), advice);
}

Folds *folds_new(const Dataset *dataset, Scheme scheme, guint64 seed, GError **error)
{
    if (!check_classes(dataset, scheme, error))
        return NULL;
    if (scheme.folds > 0)
        return stratified_folds(dataset, scheme, seed);

    g_autoptr(Folds) folds = subject_folds(dataset);
    if (folds->count < MIN_FOLDS)
        return fail_null(
            error,
            "--cv subject needs two projects with both classes, and the column 'subject' shows %zu",
            folds->count);
    return g_steal_pointer(&folds);
}

Folds *folds_for_test(const Dataset *dataset, GError **error)
{
    g_autoptr(Folds) folds = subject_folds(dataset);
    if (folds->count == 0)
        return fail_null(error, "no project of the test table has both classes");
    return g_steal_pointer(&folds);
}

/* Filling such an array in place is much faster than appending to one. */
static GArray *unfilled_rows(size_t count)
{
    GArray *rows = g_array_sized_new(false, false, sizeof(guint32), count);
    return g_array_set_size(rows, count);
}

FoldRows folds_split(const Folds *folds, size_t fold)
{
    size_t per_repeat = folds->held_out->len;
    const guint32 *assignment = folds->assignments->pdata[fold / per_repeat];
    guint32 held_out = g_array_index(folds->held_out, guint32, fold % per_repeat);

    size_t count = folds->dataset->rows;
    FoldRows rows = {.training = unfilled_rows(count), .test = unfilled_rows(count)};
    size_t training_count = 0;
    size_t test_count = 0;

    for (guint32 row = 0; row < count; row++) {
        if (assignment[row] == held_out)
            g_array_index(rows.test, guint32, test_count++) = row;
        else
            g_array_index(rows.training, guint32, training_count++) = row;
    }

    g_array_set_size(rows.training, training_count);
    g_array_set_size(rows.test, test_count);
    return rows;
}

void fold_rows_clear(FoldRows *rows)
{
    g_array_unref(rows->training);
    g_array_unref(rows->test);
}
