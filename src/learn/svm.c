/* Support vector machines through libsvm, on standardized features as in R's kernlab. libsvm's own
 * probabilities use the global rand(), so Platt's sigmoid is fitted here. */
#include "learn/glm.h"
#include "stats/summary.h"

#include <libsvm/svm.h>

#define MAX_ROWS 20000 /* libsvm's time grows with the square of the rows, or faster */
#define PLATT_FOLDS 3

/* The decision value is linear in `weights`, plus for RBF the sum over `vectors`. */
enum {
    WEIGHTS, /* the intercept first */
    GAMMAS,  /* for each feature: the kernel's gamma over its variance */
    VECTORS, /* each a coefficient and then its features */
    PLATT,   /* intercept and slope */
    N_PARTS
};
static const char *const part_names[N_PARTS] = {"weights", "gammas", "vectors", "platt"};

typedef struct {
    GArray *parts[N_PARTS]; /* of float */
} Svm;

static float *part(const Svm *svm, size_t which)
{
    return (float *)svm->parts[which]->data;
}

static void append(Svm *svm, size_t which, double number)
{
    float value = (float)number;
    g_array_append_val(svm->parts[which], value);
}

static void svm_free(void *predictor)
{
    Svm *svm = predictor;
    for (size_t i = 0; i < N_PARTS; i++)
        g_clear_pointer(&svm->parts[i], g_array_unref);
    g_free(svm);
}

static void stay_silent(const char *message G_GNUC_UNUSED)
{
}

static Svm *from_libsvm(const struct svm_model *model, const double *deviations, size_t width)
{
    Svm *svm = g_new(Svm, 1);
    for (size_t i = 0; i < N_PARTS; i++)
        svm->parts[i] = g_array_new(false, false, sizeof(float));
    bool is_rbf = model->param.kernel_type == RBF, has_both = model->nr_class == 2;
    double sign = model->label[0] == 1 ? 1 : -1;
    append(svm, WEIGHTS, has_both ? -sign * model->rho[0] : sign);
    for (size_t i = 0; i < width; i++) {
        double weight = 0;
        for (int v = 0; !is_rbf && v < model->l; v++)
            weight += sign * model->sv_coef[0][v] * model->SV[v][i].value / deviations[i];
        append(svm, WEIGHTS, weight);
        append(svm, GAMMAS, is_rbf ? model->param.gamma / (deviations[i] * deviations[i]) : 0);
    }
    for (int v = 0; is_rbf && v < model->l; v++) {
        append(svm, VECTORS, sign * model->sv_coef[0][v]);
        for (size_t i = 0; i < width; i++)
            append(svm, VECTORS, model->SV[v][i].value * deviations[i]);
    }
    return svm;
}

/* Trains on the rows outside one of the Platt folds; -1 takes all rows. */
static Svm *train(const Matrix *matrix, const guint8 *labels, const Setting *setting, int left_out)
{
    size_t width = matrix->width;
    g_autofree double *deviations = g_new(double, width);
    for (size_t i = 0; i < width; i++) {
        Summary summary = {0};
        for (size_t row = 0; row < matrix->rows; row++)
            summary_add(&summary, matrix_column(matrix, i)[row]);
        deviations[i] = summary_deviation(&summary);
    }
    g_autofree struct svm_node *nodes = g_new(struct svm_node, matrix->rows * (width + 1));
    g_autofree struct svm_node **rows = g_new(struct svm_node *, matrix->rows);
    g_autofree double *classes = g_new(double, matrix->rows);
    struct svm_problem problem = {0, classes, rows};
    for (size_t row = 0; row < matrix->rows; row++) {
        if ((int)(row % PLATT_FOLDS) == left_out)
            continue;
        struct svm_node *node = rows[problem.l] = nodes + row * (width + 1);
        classes[problem.l++] = labels[row];
        for (size_t i = 0; i < width; i++)
            node[i] = (struct svm_node){(int)i + 1, matrix_column(matrix, i)[row] / deviations[i]};
        node[width].index = -1;
    }
    struct svm_parameter parameter = {.svm_type = C_SVC,
                                      .kernel_type = setting->params[PARAM_RBF] ? RBF : LINEAR,
                                      .gamma = 1.0 / MAX(width, 1),
                                      .cache_size = 100,
                                      .eps = 1e-3,
                                      .C = setting->params[PARAM_COST],
                                      .shrinking = 1};
    static gsize silenced;
    if (g_once_init_enter(&silenced)) {
        svm_set_print_string_function(stay_silent);
        g_once_init_leave(&silenced, 1);
    }
    struct svm_model *model = svm_train(&problem, &parameter);
    Svm *svm = from_libsvm(model, deviations, width);
    svm_free_and_destroy_model(&model);
    return svm;
}

static void decide(const Svm *svm, const Matrix *matrix, double *decisions)
{
    linear_combine(part(svm, WEIGHTS), matrix, decisions);
    g_autofree float *distances = g_new(float, matrix->rows);
    for (size_t at = 0; at < svm->parts[VECTORS]->len; at += matrix->width + 1) {
        const float *vector = part(svm, VECTORS) + at;
        memset(distances, 0, matrix->rows * sizeof *distances);
        for (size_t i = 0; i < matrix->width; i++) {
            const float *values = matrix_column(matrix, i), gamma = part(svm, GAMMAS)[i],
                        centre = vector[i + 1];
            for (size_t row = 0; row < matrix->rows; row++)
                distances[row] += gamma * (values[row] - centre) * (values[row] - centre);
        }
        for (size_t row = 0; row < matrix->rows; row++)
            decisions[row] += vector[0] * expf(-fabsf(distances[row]));
    }
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random G_GNUC_UNUSED)
{
    Svm *svm = train(matrix, labels, setting, -1);
    g_autofree double *decisions = g_new(double, matrix->rows);
    g_autofree float *values = g_new(float, matrix->rows);
    /* An RBF machine is too sure of its own training rows, so theirs come from machines without
     * them. */
    for (int fold = 0; fold < PLATT_FOLDS; fold++) {
        Svm *judge = setting->params[PARAM_RBF] ? train(matrix, labels, setting, fold) : svm;
        decide(judge, matrix, decisions);
        for (size_t row = fold; row < matrix->rows; row += PLATT_FOLDS)
            values[row] = (float)decisions[row];
        if (judge != svm)
            svm_free(judge);
    }
    /* Platt's targets, for classes of equal size. */
    double doubt = 1 / (matrix->rows / 2.0 + 2);
    for (size_t row = 0; row < matrix->rows; row++)
        decisions[row] = labels[row] ? 1 - doubt : doubt;
    g_array_unref(svm->parts[PLATT]);
    svm->parts[PLATT] = logistic_fit(&(Matrix){matrix->rows, 1, values}, decisions, 0);
    return svm;
}

static void score(const void *predictor, const Setting *setting G_GNUC_UNUSED, const Matrix *matrix,
                  double *scores)
{
    decide(predictor, matrix, scores);
    const float *platt = part(predictor, PLATT);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(platt[0] + platt[1] * scores[row]);
}

static json_t *save(const void *predictor)
{
    const Svm *svm = predictor;
    json_t *saved = json_object();
    for (size_t i = 0; i < N_PARTS; i++)
        json_object_set_new(saved, part_names[i], floats_to_json(part(svm, i), svm->parts[i]->len));
    return saved;
}

static void *load(const json_t *saved, size_t width)
{
    Svm *svm = g_new(Svm, 1);
    bool whole = true;
    for (size_t i = 0; i < N_PARTS; i++)
        whole &= (svm->parts[i] = floats_from_json(json_at(saved, part_names[i]))) != NULL;
    if (whole && svm->parts[WEIGHTS]->len == width + 1 && svm->parts[GAMMAS]->len == width &&
        svm->parts[VECTORS]->len % (width + 1) == 0 && svm->parts[PLATT]->len == 2)
        return svm;
    svm_free(svm);
    return NULL;
}

static const Setting grid[] = {{{[PARAM_COST] = 1}}};

const Learner svm_learner = {"svm", "cost rbf", grid,    G_N_ELEMENTS(grid), MAX_ROWS, fit, score,
                             save,  load,       svm_free};
