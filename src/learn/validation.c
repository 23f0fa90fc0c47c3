#include "learn/validation.h"

#include "base/parallel.h"
#include "stats/summary.h"

/* Streams below this belong to the members of the final model. */
#define FOLD_STREAMS ((guint64)1 << 32)
#define SHUFFLE_STREAM ((guint64)1 << 62)
#define SCORE_BLOCK_ROWS 8192

static Folds *folds_alloc(const Dataset *dataset, bool by_subject)
{
    Folds *folds = g_new(Folds, 1);
    *folds = (Folds){dataset,
                     0,
                     g_ptr_array_new_with_free_func(g_free),
                     g_array_new(false, false, sizeof(guint32)),
                     0,
                     by_subject};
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

static Folds *subject_folds(const Dataset *dataset)
{
    Folds *folds = folds_alloc(dataset, true);
    g_ptr_array_add(folds->assignments,
                    g_memdup2(dataset->subject_of->data, dataset->rows * sizeof(guint32)));
    g_autofree guint8 *classes_seen = g_new0(guint8, dataset->subjects->len);
    for (size_t row = 0; row < dataset->rows; row++)
        classes_seen[g_array_index(dataset->subject_of, guint32, row)] |=
            1 << dataset->labels->data[row];
    for (guint32 subject = 0; subject < dataset->subjects->len; subject++)
        if (classes_seen[subject] == 3)
            g_array_append_val(folds->held_out, subject);
    folds->count = folds->per_repeat = folds->held_out->len;
    return folds;
}

static Folds *stratified_folds(const Dataset *dataset, Scheme scheme, guint64 seed)
{
    g_assert(scheme.folds > 0);
    Folds *folds = folds_alloc(dataset, false);
    folds->per_repeat = scheme.folds;
    folds->count = scheme.folds * scheme.repeats;
    for (guint32 fold = 0; fold < scheme.folds; fold++)
        g_array_append_val(folds->held_out, fold);
    g_autoptr(gsl_rng) random = random_new(seed, SHUFFLE_STREAM);
    g_autofree guint32 *order = g_new(guint32, dataset->rows);
    for (guint32 row = 0; row < dataset->rows; row++)
        order[row] = row;
    for (size_t repeat = 0; repeat < scheme.repeats; repeat++) {
        guint32 *assignment = g_new(guint32, dataset->rows), dealt[2] = {0};
        random_choose(random, order, dataset->rows, dataset->rows);
        for (size_t i = 0; i < dataset->rows; i++)
            assignment[order[i]] = dealt[(guint8)dataset->labels->data[order[i]]]++ % scheme.folds;
        g_ptr_array_add(folds->assignments, assignment);
    }
    return folds;
}

static bool check_classes(const Dataset *dataset, GError **error)
{
    size_t positives = dataset_positives(dataset);
    return (positives > 0 && positives < dataset->rows) ||
           fail(error,
                "%s function is labelled vulnerable, so there is one class only; see vpfeat label",
                positives ? "every" : "no");
}

Folds *folds_new(const Dataset *dataset, Scheme scheme, guint64 seed, GError **error)
{
    if (!check_classes(dataset, error))
        return NULL;
    size_t positives = dataset_positives(dataset),
           rarer = MIN(positives, dataset->rows - positives);
    if (rarer < MAX(scheme.folds, 4))
        return fail_null(
            error, "only %zu functions are labelled %s, too few for %zu folds; label more%s", rarer,
            rarer == positives ? "vulnerable" : "not vulnerable", MAX(scheme.folds, 2),
            rarer >= 4 ? ", or use fewer folds with --cv" : " (4 at least)");
    if (scheme.folds)
        return stratified_folds(dataset, scheme, seed);
    g_autoptr(Folds) folds = subject_folds(dataset);
    if (folds->count < 2)
        return fail_null(
            error,
            "--cv subject needs two projects with both classes, and the column 'subject' shows %zu",
            folds->count);
    return g_steal_pointer(&folds);
}

Folds *folds_for_test(const Dataset *dataset, GError **error)
{
    g_autoptr(Folds) folds = subject_folds(dataset);
    return folds->count ? g_steal_pointer(&folds)
                        : fail_null(error, "no project of the test table has both classes");
}

/* The rows outside the fold, and those in it. */
static void split_rows(const Folds *folds, size_t fold, GArray *sides[2])
{
    const guint32 *assignment = folds->assignments->pdata[fold / folds->per_repeat];
    guint32 held_out = g_array_index(folds->held_out, guint32, fold % folds->per_repeat);
    size_t rows = folds->dataset->rows, counts[2] = {0};
    for (int side = 0; side < 2; side++)
        sides[side] =
            g_array_set_size(g_array_sized_new(false, false, sizeof(guint32), rows), rows);
    for (guint32 row = 0; row < rows; row++) {
        bool is_in = assignment[row] == held_out;
        g_array_index(sides[is_in], guint32, counts[is_in]++) = row;
    }
    for (int side = 0; side < 2; side++)
        g_array_set_size(sides[side], counts[side]);
}

typedef struct {
    Roc roc;
    GArray *positive_scores;
} Outcome;

/* `scores` go with `rows`. */
static Outcome judge(const Dataset *dataset, const GArray *rows, const double *scores)
{
    g_autofree guint8 *labels = g_new(guint8, rows->len);
    GArray *positive_scores = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < rows->len; i++)
        if ((labels[i] = dataset->labels->data[g_array_index(rows, guint32, i)]))
            g_array_append_val(positive_scores, scores[i]);
    return (Outcome){roc_measure(scores, labels, rows->len), positive_scores};
}

static Evaluation *evaluation_new(const Folds *folds, const char *name, const Outcome *outcomes)
{
    Evaluation *evaluation = g_new(Evaluation, 1);
    *evaluation = (Evaluation){.name = g_strdup(name),
                               .grid_size = 1,
                               .folds = g_array_new(false, false, sizeof(Roc)),
                               .subjects = g_ptr_array_new(),
                               .positive_scores = g_array_new(false, false, sizeof(double))};
    for (size_t fold = 0; fold < folds->count; fold++) {
        g_array_append_val(evaluation->folds, outcomes[fold].roc);
        g_array_append_vals(evaluation->positive_scores, outcomes[fold].positive_scores->data,
                            outcomes[fold].positive_scores->len);
        if (folds->by_subject)
            g_ptr_array_add(
                evaluation->subjects,
                folds->dataset->subjects->pdata[g_array_index(folds->held_out, guint32, fold)]);
    }
    evaluation->grid_mean_auc = evaluation_mean(evaluation, ROC_AUC);
    return evaluation;
}

static void outcomes_free(Outcome *outcomes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_array_unref(outcomes[i].positive_scores);
    g_free(outcomes);
}

void evaluation_free(Evaluation *evaluation)
{
    g_free(evaluation->name);
    g_array_unref(evaluation->folds);
    g_ptr_array_unref(evaluation->subjects);
    g_array_unref(evaluation->positive_scores);
    g_free(evaluation);
}

static Summary over_folds(const Evaluation *evaluation, size_t figure)
{
    Summary summary = {0};
    for (guint i = 0; i < evaluation->folds->len; i++)
        summary_add(&summary, g_array_index(evaluation->folds, Roc, i).figures[figure]);
    return summary;
}

double evaluation_mean(const Evaluation *evaluation, size_t figure)
{
    return over_folds(evaluation, figure).mean;
}

double evaluation_deviation(const Evaluation *evaluation, size_t figure)
{
    Summary summary = over_folds(evaluation, figure);
    return summary_deviation(&summary);
}

typedef struct {
    const Folds *folds;
    const Learner *learner;
    const Setting *settings;
    size_t n_settings;
    const Recipe *recipe;
    Outcome *outcomes; /* by setting, then fold */
} Validating;

/* Adds one member's share to `scores`, which has a stretch for each setting. */
static void add_member_scores(const Validating *v, GArray *sides[2], guint64 stream, double *scores)
{
    const Dataset *dataset = v->folds->dataset;
    g_autoptr(Sample) sample = sample_new(dataset, sides[0], v->recipe, stream);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(v->learner->free);
    g_autofree void **predictors = g_new(void *, v->n_settings);
    for (size_t s = v->n_settings; s-- > 0;) {
        if (s + 1 == v->n_settings || !settings_share_fit(&v->settings[s], &v->settings[s + 1]))
            g_ptr_array_add(owned,
                            sample_fit(sample, v->learner, &v->settings[s], v->recipe, stream));
        predictors[s] = owned->pdata[owned->len - 1];
    }
    double block[SCORE_BLOCK_ROWS];
    for (size_t start = 0, tested = sides[1]->len; start < tested; start += SCORE_BLOCK_ROWS) {
        Matrix matrix =
            preprocess_apply(sample->kept, dataset, &g_array_index(sides[1], guint32, start),
                             MIN(SCORE_BLOCK_ROWS, tested - start));
        for (size_t s = 0; s < v->n_settings; s++) {
            v->learner->score(predictors[s], &v->settings[s], &matrix, block);
            for (size_t i = 0; i < matrix.rows; i++)
                scores[s * tested + start + i] += block[i] / v->recipe->bag;
        }
        g_free(matrix.values);
    }
}

static void validate_fold(size_t fold, size_t worker G_GNUC_UNUSED, void *data)
{
    const Validating *v = data;
    GArray *sides[2];
    split_rows(v->folds, fold, sides);
    g_autofree double *scores = g_new0(double, v->n_settings *sides[1]->len);
    for (size_t member = 0; member < v->recipe->bag; member++)
        add_member_scores(v, sides, (fold + 1) * FOLD_STREAMS + member, scores);
    for (size_t s = 0; s < v->n_settings; s++)
        v->outcomes[s * v->folds->count + fold] =
            judge(v->folds->dataset, sides[1], scores + s * sides[1]->len);
    g_array_unref(sides[0]);
    g_array_unref(sides[1]);
}

Evaluation *validate_learner(const Folds *folds, const Learner *learner, const GArray *grid,
                             const Recipe *recipe, size_t jobs)
{
    Validating v = {folds,     learner, (Setting *)grid->data,
                    grid->len, recipe,  g_new(Outcome, grid->len * folds->count)};
    parallel_for("Fitting folds", folds->count, jobs, validate_fold, &v);
    size_t best = 0;
    double best_sum = -1, total = 0;
    for (size_t s = 0; s < grid->len; s++) {
        double sum = 0;
        for (size_t fold = 0; fold < folds->count; fold++)
            sum += v.outcomes[s * folds->count + fold].roc.figures[ROC_AUC];
        total += sum;
        if (sum > best_sum)
            best = s, best_sum = sum;
    }
    Evaluation *evaluation = evaluation_new(folds, learner->name, v.outcomes + best * folds->count);
    evaluation->learner = learner;
    evaluation->setting = v.settings[best];
    evaluation->grid_size = grid->len;
    evaluation->grid_mean_auc = total / (double)(grid->len * folds->count);
    outcomes_free(v.outcomes, grid->len * folds->count);
    return evaluation;
}

Evaluation *validate_scores(const Folds *folds, const char *name, const double *scores)
{
    Outcome *outcomes = g_new(Outcome, folds->count);
    for (size_t fold = 0; fold < folds->count; fold++) {
        GArray *sides[2];
        split_rows(folds, fold, sides);
        g_autofree double *tested = g_new(double, sides[1]->len);
        for (guint i = 0; i < sides[1]->len; i++)
            tested[i] = scores[g_array_index(sides[1], guint32, i)];
        outcomes[fold] = judge(folds->dataset, sides[1], tested);
        g_array_unref(sides[0]);
        g_array_unref(sides[1]);
    }
    Evaluation *evaluation = evaluation_new(folds, name, outcomes);
    outcomes_free(outcomes, folds->count);
    return evaluation;
}

void validate_baselines(const Folds *folds, guint64 seed, GPtrArray *evaluations)
{
    const Dataset *dataset = folds->dataset;
    g_autofree double *scores = g_new(double, dataset->rows);
    g_autofree double *sorted = g_new(double, dataset->rows);
    size_t known = 0;
    for (size_t row = 0; row < dataset->rows; row++)
        if (!isnan(g_array_index(dataset->loc, float, row)))
            sorted[known++] = g_array_index(dataset->loc, float, row);
    doubles_sort(sorted, known);
    /* As a share of the functions that are smaller, so that cutoffs mean something for it too. */
    for (size_t row = 0; known && row < dataset->rows; row++)
        scores[row] =
            (double)doubles_count_below(sorted, known, g_array_index(dataset->loc, float, row)) /
            known;
    if (known)
        g_ptr_array_add(evaluations, validate_scores(folds, "loc", scores));

    g_autoptr(gsl_rng) random = random_new(seed, SHUFFLE_STREAM + 1);
    for (size_t row = 0; row < dataset->rows; row++)
        scores[row] = gsl_rng_uniform(random);
    g_ptr_array_add(evaluations, validate_scores(folds, "random", scores));
}
