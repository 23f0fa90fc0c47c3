/* Support vector machines through libsvm, on standardized features as in R's kernlab. libsvm's own
 * probabilities use the global rand(), so Platt scaling is done here. */
#include "predict/learn/glm.h"
#include "stats/summary.h"

#include <libsvm/svm.h>
#include <string.h>

/* libsvm's time grows with the square of the rows, or faster. */
#define MAX_ROWS 20000
#define KERNEL_CACHE_MB 100
#define STOPPING_TOLERANCE 1e-3

#define PLATT_FOLDS 3
#define NO_FOLD (-1)

/* The decision value is linear in the weights, plus for RBF a sum over the support vectors. */
typedef enum {
    WEIGHTS, /* the intercept first */
    GAMMAS,  /* for each feature: the kernel's gamma over its variance */
    VECTORS, /* each a coefficient and then its features */
    PLATT,   /* the sigmoid's intercept and slope */
    N_PARTS
} Part;

static const char *const part_names[N_PARTS] = {
    [WEIGHTS] = "weights",
    [GAMMAS] = "gammas",
    [VECTORS] = "vectors",
    [PLATT] = "platt",
};

typedef struct {
    GArray *parts[N_PARTS]; /* of float */
} Svm;

static float *part_values(const Svm *svm, Part part)
{
    return (float *)svm->parts[part]->data;
}

static void append(Svm *svm, Part part, double number)
{
    float value = (float)number;
    g_array_append_val(svm->parts[part], value);
}

static void svm_free(void *predictor)
{
    Svm *svm = predictor;
    if (!svm)
        return;

    for (Part part = 0; part < N_PARTS; part++)
        g_clear_pointer(&svm->parts[part], g_array_unref);
    g_free(svm);
}

static void print_nothing(const char *message G_GNUC_UNUSED)
{
}

static void silence_libsvm(void)
{
    static gsize silenced;
    if (g_once_init_enter(&silenced)) {
        svm_set_print_string_function(print_nothing);
        g_once_init_leave(&silenced, 1);
    }
}

/* With a linear kernel, the support vectors add up to one weight for each feature. */
static void copy_linear(Svm *svm, const struct svm_model *model, double sign,
                        const double *deviations, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        double weight = 0;
        for (int v = 0; v < model->l; v++)
            weight += sign * model->sv_coef[0][v] * model->SV[v][i].value / deviations[i];

        append(svm, WEIGHTS, weight);
        append(svm, GAMMAS, 0);
    }
}

static void copy_rbf(Svm *svm, const struct svm_model *model, double sign, const double *deviations,
                     size_t width)
{
    for (size_t i = 0; i < width; i++) {
        append(svm, WEIGHTS, 0);
        append(svm, GAMMAS, model->param.gamma / (deviations[i] * deviations[i]));
    }

    for (int v = 0; v < model->l; v++) {
        append(svm, VECTORS, sign * model->sv_coef[0][v]);
        for (size_t i = 0; i < width; i++)
            append(svm, VECTORS, model->SV[v][i].value * deviations[i]);
    }
}

/* The deviations are folded into the result, which so takes features as they are in the matrix. */
static Svm *from_libsvm(const struct svm_model *model, const double *deviations, size_t width)
{
    Svm *svm = g_new(Svm, 1);
    for (Part part = 0; part < N_PARTS; part++)
        svm->parts[part] = g_array_new(false, false, sizeof(float));

    /* libsvm's decision values are positive for whichever class it lists first. */
    double sign = model->label[0] == 1 ? 1 : -1;
    bool has_both_classes = model->nr_class == 2;
    double intercept = has_both_classes ? -sign * model->rho[0] : sign;
    append(svm, WEIGHTS, intercept);

    if (model->param.kernel_type == RBF)
        copy_rbf(svm, model, sign, deviations, width);
    else
        copy_linear(svm, model, sign, deviations, width);
    return svm;
}

static double *column_deviations(const Matrix *matrix)
{
    double *deviations = g_new(double, matrix->width);

    for (size_t i = 0; i < matrix->width; i++) {
        Summary summary = {0};
        for (size_t row = 0; row < matrix->rows; row++)
            summary_add(&summary, matrix_column(matrix, i)[row]);
        deviations[i] = summary_deviation(&summary);
    }
    return deviations;
}

/* Writes a standardized row as libsvm wants it: features numbered from 1, and -1 for the end. */
static void fill_nodes(const Matrix *matrix, size_t row, const double *deviations,
                       struct svm_node *nodes)
{
    for (size_t i = 0; i < matrix->width; i++) {
        nodes[i].index = (int)i + 1;
        nodes[i].value = matrix_column(matrix, i)[row] / deviations[i];
    }
    nodes[matrix->width].index = -1;
}

/* Trains on the rows outside one of the Platt folds, or with NO_FOLD on all. */
static Svm *train(const Matrix *matrix, const guint8 *labels, const Setting *setting, int left_out)
{
    size_t width = matrix->width;
    g_autofree double *deviations = column_deviations(matrix);
    g_autofree struct svm_node *nodes = g_new(struct svm_node, matrix->rows * (width + 1));
    g_autofree struct svm_node **rows = g_new(struct svm_node *, matrix->rows);
    g_autofree double *classes = g_new(double, matrix->rows);

    int count = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        if ((int)(row % PLATT_FOLDS) == left_out)
            continue;

        rows[count] = &nodes[row * (width + 1)];
        fill_nodes(matrix, row, deviations, rows[count]);
        classes[count] = labels[row];
        count++;
    }

    struct svm_problem problem = {.l = count, .y = classes, .x = rows};
    struct svm_parameter parameter = {
        .svm_type = C_SVC,
        .kernel_type = setting->params[PARAM_RBF] ? RBF : LINEAR,
        .gamma = 1.0 / MAX(width, 1),
        .cache_size = KERNEL_CACHE_MB,
        .eps = STOPPING_TOLERANCE,
        .C = setting->params[PARAM_COST],
        .shrinking = 1,
    };

    silence_libsvm();
    struct svm_model *model = svm_train(&problem, &parameter);
    Svm *svm = from_libsvm(model, deviations, width);
    svm_free_and_destroy_model(&model);
    return svm;
}

static void decision_values(const Svm *svm, const Matrix *matrix, double *decisions)
{
    linear_combine(part_values(svm, WEIGHTS), matrix, decisions);

    g_autofree float *distances = g_new(float, matrix->rows);
    for (size_t start = 0; start < svm->parts[VECTORS]->len; start += matrix->width + 1) {
        const float *vector = &part_values(svm, VECTORS)[start];
        memset(distances, 0, matrix->rows * sizeof *distances);

        for (size_t i = 0; i < matrix->width; i++) {
            const float *values = matrix_column(matrix, i);
            float gamma = part_values(svm, GAMMAS)[i];
            float centre = vector[i + 1];
            for (size_t row = 0; row < matrix->rows; row++)
                distances[row] += gamma * (values[row] - centre) * (values[row] - centre);
        }

        float coefficient = vector[0];
        for (size_t row = 0; row < matrix->rows; row++)
            decisions[row] += coefficient * expf(-fabsf(distances[row]));
    }
}

/* A decision value for each training row. An RBF machine is too sure of the rows that it was
 * trained on, so theirs come from machines trained without them. */
static float *training_decisions(const Svm *svm, const Matrix *matrix, const guint8 *labels,
                                 const Setting *setting)
{
    float *result = g_new(float, matrix->rows);
    g_autofree double *decisions = g_new(double, matrix->rows);

    for (int fold = 0; fold < PLATT_FOLDS; fold++) {
        if (setting->params[PARAM_RBF]) {
            Svm *without_fold = train(matrix, labels, setting, fold);
            decision_values(without_fold, matrix, decisions);
            svm_free(without_fold);
        } else {
            decision_values(svm, matrix, decisions);
        }

        for (size_t row = fold; row < matrix->rows; row += PLATT_FOLDS)
            result[row] = (float)decisions[row];
    }
    return result;
}

/* Platt scaling: a logistic regression of the labels on the decision values. Its targets stay
 * 1 / (n + 2) away from 0 and 1, where each class has n rows. */
static GArray *fit_sigmoid(float *decisions, const guint8 *labels, size_t count)
{
    double smoothing = 1 / (count / 2.0 + 2);
    g_autofree double *targets = g_new(double, count);
    for (size_t row = 0; row < count; row++)
        targets[row] = labels[row] ? 1 - smoothing : smoothing;

    Matrix column = {.rows = count, .width = 1, .values = decisions};
    return logistic_fit(&column, targets, 0);
}

static void *fit(const Matrix *matrix, const guint8 *labels, const Setting *setting,
                 gsl_rng *random G_GNUC_UNUSED)
{
    Svm *svm = train(matrix, labels, setting, NO_FOLD);

    g_autofree float *decisions = training_decisions(svm, matrix, labels, setting);
    g_array_unref(svm->parts[PLATT]);
    svm->parts[PLATT] = fit_sigmoid(decisions, labels, matrix->rows);
    return svm;
}

static void score(const void *predictor, const Setting *setting G_GNUC_UNUSED, const Matrix *matrix,
                  double *scores)
{
    decision_values(predictor, matrix, scores);

    const float *platt = part_values(predictor, PLATT);
    for (size_t row = 0; row < matrix->rows; row++)
        scores[row] = logistic(platt[0] + platt[1] * scores[row]);
}

static json_t *save(const void *predictor)
{
    const Svm *svm = predictor;
    json_t *saved = json_object();

    for (Part part = 0; part < N_PARTS; part++) {
        json_t *numbers = floats_to_json(part_values(svm, part), svm->parts[part]->len);
        json_object_set_new(saved, part_names[part], numbers);
    }
    return saved;
}

static bool is_complete(const Svm *svm, size_t width)
{
    for (Part part = 0; part < N_PARTS; part++)
        if (!svm->parts[part])
            return false;

    return svm->parts[WEIGHTS]->len == width + 1 && svm->parts[GAMMAS]->len == width &&
           svm->parts[VECTORS]->len % (width + 1) == 0 && svm->parts[PLATT]->len == 2;
}

static void *load(const json_t *saved, size_t width)
{
    Svm *svm = g_new(Svm, 1);
    for (Part part = 0; part < N_PARTS; part++)
        svm->parts[part] = floats_from_json(json_at(saved, part_names[part]));

    if (!is_complete(svm, width)) {
        svm_free(svm);
        return NULL;
    }
    return svm;
}

static const Setting grid[] = {{.params = {[PARAM_COST] = 1}}};

const Learner svm_learner = {
    .name = "svm",
    .param_names = "cost rbf",
    .grid = grid,
    .grid_size = G_N_ELEMENTS(grid),
    .max_rows = MAX_ROWS,
    .fit = fit,
    .score = score,
    .save = save,
    .load = load,
    .free = svm_free,
};
