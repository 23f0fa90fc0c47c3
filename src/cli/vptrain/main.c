#include "cli/columns.h"
#include "cli/vptrain/results.h"
#include "features/catalogue.h"
#include "learn/explain.h"
#include "stats/summary.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_randist.h>
#include <string.h>

#define MAX_BAG 1000
#define MAX_FOLDS 1000

typedef struct {
    char *model, *cv, *features, *bag, *seed, *metrics, *html, *set, *sampling, *scale, *kernel,
        *eliminate;
    GStrv tests;
    gboolean upsample, shuffle_labels;
} Options;

typedef struct {
    GPtrArray *learners, *grids;
    Scheme scheme;
    Recipe recipe;
    bool centre_projects;
} Plan;

static bool parse_options(Cli *cli, Options *o, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT("model", &o->model, "KIND",
                    "glm, svm, mlp, rdf, gbm, or all to compare them and save the best (default: "
                    "the bundled model's kind, a bag of 10 glm fits with ridge=1)"),
        OPTION_TEXT("cv", &o->cv, "KxR",
                    "K folds repeated R times, or 'subject' to leave out one project at a time "
                    "(default: 10x5)"),
        OPTION_LIST("test", &o->tests, "TABLE",
                    "Also score the finished model on this table; may repeat"),
        OPTION_TEXT("features", &o->features, "LIST",
                    "paper, all, source for those that need no analyzer, or names joined by commas "
                    "(default: all)"),
        OPTION_TEXT("bag", &o->bag, "N",
                    "Average N fits, each on a sample of its own (default: 1)"),
        OPTION_TEXT("sampling", &o->sampling, "HOW",
                    "Balance the classes: down, up, or subject for down within each project "
                    "(default: down)"),
        OPTION_FLAG("upsample", &o->upsample, "The same as --sampling up"),
        OPTION_TEXT("scale", &o->scale, "HOW",
                    "project centres each feature's logarithm within its project (default: none)"),
        OPTION_TEXT("eliminate", &o->eliminate, "yes|no",
                    "Drop rare and correlated features (default: yes, but no with --bag)"),
        OPTION_TEXT("kernel", &o->kernel, "KIND", "linear or rbf, for svm (default: linear)"),
        OPTION_TEXT("set", &o->set, "LIST",
                    "Fix parameters instead of tuning them, as in trees=300,splits=4"),
        OPTION_FLAG("shuffle-labels", &o->shuffle_labels,
                    "A check for leaks: every AUC should then be near 0.5"),
        OPTION_TEXT("seed", &o->seed, "N", "Seed all random choices (default: 1)"),
        OPTION_TEXT("metrics", &o->metrics, "FILE", "Write the scores here (default: metrics.csv)"),
        OPTION_TEXT("html", &o->html, "FILE",
                    "Write a page with ROC curves and feature importance"),
        G_OPTION_ENTRY_NULL};
    return cli_parse(cli,
                     &(Syntax){options, NULL, "model.json",
                               "Write the model here (default: model.json)",
                               .max_operands = G_MAXSIZE},
                     error);
}

static bool parse_scheme(const char *text, Scheme *scheme, GError **error)
{
    *scheme = (Scheme){text ? 0 : 10, text ? 1 : 5};
    if (!text || g_ascii_strcasecmp(text, "subject") == 0)
        return true;
    g_auto(GStrv) parts = g_strsplit_set(text, "xX", 2);
    return (parts[0] && cli_count("", parts[0], 2, MAX_FOLDS, &scheme->folds, NULL) &&
            cli_count("", parts[1], 1, MAX_FOLDS, &scheme->repeats, NULL)) ||
           misuse(error, "--cv: expected folds and repeats, such as 10x5, or 'subject'; got '%s'",
                  text);
}

/* Naming a model and a table follows the paper. Otherwise the aim is a model for other projects,
 * and these defaults serve it better. */
static void choose_defaults(Options *o, bool has_tables)
{
    if (o->model && has_tables)
        return;
    o->scale = o->scale ? o->scale : "project";
    o->sampling = o->sampling || o->upsample ? o->sampling : "subject";
    o->eliminate = o->eliminate ? o->eliminate : "no";
    o->features = o->features || has_tables ? o->features : "source";
    if (o->model)
        return;
    o->model = "glm";
    o->bag = o->bag ? o->bag : "10";
    o->set = o->set ? o->set : "ridge=1";
}

static bool make_plan(const Options *o, Plan *plan, GError **error)
{
    size_t model = 0, sampling = o->upsample ? SAMPLING_UP : SAMPLING_DOWN, scale = 0, rbf = 0,
           seed = 1, bag = 1, eliminate = 1;
    if (!cli_choice("--model", o->model, "glm svm mlp rdf gbm all", &model, error) ||
        !cli_choice("--sampling", o->sampling, "down up subject", &sampling, error) ||
        !cli_choice("--scale", o->scale, "none project", &scale, error) ||
        !cli_choice("--kernel", o->kernel, "linear rbf", &rbf, error) ||
        !cli_count("--seed", o->seed, 0, G_MAXUINT32, &seed, error) ||
        !cli_count("--bag", o->bag, 1, MAX_BAG, &bag, error) ||
        !cli_choice("--eliminate", o->eliminate, "no yes", &eliminate, error) ||
        !parse_scheme(o->cv, &plan->scheme, error))
        return false;
    if (rbf && model < N_LEARNERS && learners[model] != &svm_learner)
        return misuse(error, "--kernel applies to --model svm");
    plan->recipe = (Recipe){(Sampling)sampling, bag, o->eliminate ? eliminate : bag == 1, seed};
    plan->centre_projects = scale;
    for (size_t i = 0; i < N_LEARNERS; i++) {
        if (model != i && model != N_LEARNERS)
            continue;
        g_autofree char *fixed = rbf && learners[i] == &svm_learner
                                     ? g_strjoin(",", "rbf=1", o->set, NULL)
                                     : g_strdup(o->set);
        GArray *grid = learner_grid(learners[i], fixed, error);
        if (!grid)
            return false;
        g_ptr_array_add(plan->learners, (void *)learners[i]);
        g_ptr_array_add(plan->grids, grid);
    }
    return true;
}

/* NULL for all. */
static GPtrArray *wanted_features(const char *list)
{
    g_autofree char *lower = g_ascii_strdown(list ? list : "all", -1);
    if (g_str_equal(lower, "all"))
        return NULL;
    GPtrArray *names = strings_new();
    g_auto(GStrv) words = g_strsplit_set(lower, ", ", -1);
    for (char **word = words; *word; word++) {
        bool is_paper = g_str_equal(*word, "paper"), is_source = g_str_equal(*word, "source");
        size_t count = is_paper ? N_PAPER_FEATURES : is_source ? n_features : **word != '\0';
        for (size_t i = 0; i < count; i++) {
            const char *name = is_paper || is_source ? feature_catalogue[i].name : *word;
            bool is_passed_over = is_source && (feature_needs_analyzer(&feature_catalogue[i]) ||
                                                feature_catalogue[i].is_for_reasons);
            if (strings_find(names, name) < 0 && !is_passed_over)
                strings_add(names, name);
        }
    }
    return names;
}

/* An older table may lack what `source` stands for today, but not a column that `list` names. */
static bool check_columns(const Dataset *dataset, const char *list, const char *tables,
                          GError **error)
{
    g_autofree char *named = g_strdelimit(g_ascii_strdown(list ? list : "", -1), ",", ' ');

    for (guint i = 0; i < dataset->absent->len; i++) {
        const char *column = dataset->absent->pdata[i];
        if (feature_is_added(column) && !text_in(column, named))
            continue;

        g_autoptr(GPtrArray) known = g_ptr_array_new();
        for (size_t j = 0; j < n_features; j++)
            if (!g_str_equal(feature_catalogue[j].name, column))
                g_ptr_array_add(known, (char *)feature_catalogue[j].name);
        g_autofree char *hint = cli_hint(column, known);
        return fail(error, "%s: the column '%s' is missing%s", tables, column, hint);
    }
    return true;
}

static bool check_features(Cli *cli, const Dataset *dataset, const char *tables, GError **error)
{
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    g_autoptr(GPtrArray) constant = g_ptr_array_new();
    for (guint i = 0; i < dataset->features->len; i++) {
        float low = NAN, high = NAN;
        for (size_t row = 0; row < dataset->rows && !(low < high); row++) {
            low = fminf(low, dataset_column(dataset, i)[row]);
            high = fmaxf(high, dataset_column(dataset, i)[row]);
        }
        if (!(low < high))
            g_ptr_array_add(isnan(low) ? empty : constant, dataset->features->pdata[i]);
    }
    if (empty->len + constant->len == dataset->features->len)
        return fail(error,
                    "%s: every feature is constant or empty, so there is nothing to learn from",
                    tables);
    g_autofree char *empty_names = strings_summary(empty, 4),
                    *constant_names = strings_summary(constant, 4);
    if (empty->len)
        cli_say(cli, "Left out as empty: %s", empty_names);
    if (constant->len)
        cli_say(cli, "Left out as constant: %s", constant_names);
    return true;
}

static void shuffle_labels(Dataset *dataset, guint64 seed)
{
    g_autoptr(gsl_rng) random = random_new(seed, G_MAXUINT64 - 1);
    gsl_ran_shuffle(random, dataset->labels->data, dataset->rows, 1);
}

static Dataset *load_training(Cli *cli, const Options *o, const Plan *plan, GError **error)
{
    g_autofree char *corpus = bundled_path("features");
    g_autoptr(GPtrArray) paths =
        cli->operands->len ? g_ptr_array_ref(cli->operands) : path_files(corpus, error);
    g_autoptr(GPtrArray) wanted = wanted_features(o->features);
    g_autoptr(Dataset) dataset = paths ? dataset_load(paths, wanted, true, error) : NULL;
    if (!dataset)
        return NULL;
    g_autofree char *tables =
        cli->operands->len ? strings_summary(paths, 3) : g_strdup("the bundled corpus");
    cli_say(cli, "Read %s: %zu functions, %zu vulnerable; projects: %u, features: %u", tables,
            dataset->rows, dataset_positives(dataset), dataset->subjects->len,
            dataset->features->len);
    if (o->shuffle_labels)
        shuffle_labels(dataset, plan->recipe.seed);
    if (!check_columns(dataset, o->features, tables, error) ||
        !check_features(cli, dataset, tables, error))
        return NULL;
    return g_steal_pointer(&dataset);
}

static bool check_sample_size(const Plan *plan, const Dataset *dataset, GError **error)
{
    size_t positives = dataset_positives(dataset), negatives = dataset->rows - positives;
    size_t rows = 2 * (plan->recipe.sampling == SAMPLING_UP ? MAX(positives, negatives)
                                                            : MIN(positives, negatives));
    for (guint i = 0; i < plan->learners->len; i++) {
        const Learner *learner = plan->learners->pdata[i];
        if (learner->max_rows && rows > learner->max_rows)
            return fail(error,
                        "%s fits on at most %zu rows, and a balanced sample has %zu; downsample, "
                        "or choose another --model",
                        learner->name, learner->max_rows, rows);
    }
    return true;
}

static void describe_model(Model *model, const Dataset *dataset, const Plan *plan,
                           const Evaluation *evaluation)
{
    json_t *subjects = json_array();
    for (guint i = 0; i < dataset->subjects->len; i++)
        json_array_append_new(subjects, json_from_text(dataset->subjects->pdata[i]));
    g_autofree char *scheme =
        plan->scheme.folds ? g_strdup_printf("%zux%zu", plan->scheme.folds, plan->scheme.repeats)
                           : g_strdup("subject");
    json_object_update_new(
        model->provenance,
        json_pack("{so sI sI ss sf ss sI sb sI}", "subjects", subjects, "functions",
                  (json_int_t)dataset->rows, "vulnerable", (json_int_t)dataset_positives(dataset),
                  "cv", scheme, "auc", round(1e4 * evaluation_mean(evaluation, ROC_AUC)) / 1e4,
                  "sampling", (const char *[]){"down", "up", "subject"}[plan->recipe.sampling],
                  "bag", (json_int_t)plan->recipe.bag, "eliminate_features", plan->recipe.eliminate,
                  "seed", (json_int_t)plan->recipe.seed));
    double *scores = (double *)evaluation->positive_scores->data;
    size_t count = evaluation->positive_scores->len;
    doubles_sort(scores, count);
    for (size_t percent = 1; percent <= 100; percent++) {
        float cutoff = nextafterf((float)scores[count - (percent * count + 99) / 100], 0);
        g_array_append_val(model->recall_cutoffs, cutoff);
    }
}

/* The test table is read only after every choice is made. */
static Dataset *run_test(Cli *cli, const Options *o, const Plan *plan, const Model *model,
                         GPtrArray *evaluations, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    for (char **path = o->tests; *path; path++)
        strings_add(paths, *path);
    g_autoptr(Dataset) dataset = dataset_load(paths, model->features, true, error);
    if (dataset && !columns_check(cli, model, dataset, *o->tests, error))
        return NULL;
    g_autoptr(Folds) folds = dataset ? folds_for_test(dataset, error) : NULL;
    if (!folds)
        return NULL;
    model_prepare(model, dataset);
    g_autofree double *scores = model_score(model, dataset, cli->jobs);
    g_ptr_array_add(evaluations, validate_scores(folds, model->learner->name, scores));
    validate_baselines(folds, plan->recipe.seed, evaluations);
    return g_steal_pointer(&dataset);
}

static bool write_outputs(Cli *cli, const Options *o, const Model *model, const Results *results,
                          GError **error)
{
    results_show(cli, results);
    return cli_write(cli, cli->output, model_to_json(model), error) &&
           cli_write(cli, o->metrics ? o->metrics : "metrics.csv", results_table(results), error) &&
           (!o->html || cli_write(cli, o->html, results_page(results), error));
}

static bool train(Cli *cli, const Options *o, const Plan *plan, Dataset *dataset, GError **error)
{
    g_autoptr(Folds) folds = folds_new(dataset, plan->scheme, plan->recipe.seed, error);
    if (!folds && cli->operands->len)
        g_prefix_error(error, "%s: ", (char *)cli->operands->pdata[0]);
    if (!folds || !check_sample_size(plan, dataset, error))
        return false;
    bool ccn_floor = dataset_has_ccn_floor(dataset);
    if (plan->centre_projects)
        dataset_centre_projects(dataset);
    g_autoptr(GPtrArray) validation =
        g_ptr_array_new_with_free_func((GDestroyNotify)evaluation_free);
    const Evaluation *best = NULL;
    for (guint i = 0; !best || i < plan->learners->len; i++) {
        Evaluation *evaluation = validate_learner(folds, plan->learners->pdata[i],
                                                  plan->grids->pdata[i], &plan->recipe, cli->jobs);
        g_ptr_array_add(validation, evaluation);
        if (!best || evaluation_mean(evaluation, ROC_AUC) > evaluation_mean(best, ROC_AUC))
            best = evaluation;
    }
    validate_baselines(folds, plan->recipe.seed, validation);

    g_autoptr(Model) model =
        model_fit(dataset, best->learner, &best->setting, &plan->recipe, cli->jobs);
    model->ccn_floor = ccn_floor;
    model->centre_projects = plan->centre_projects;
    describe_model(model, dataset, plan, best);
    g_autoptr(GPtrArray) test = g_ptr_array_new_with_free_func((GDestroyNotify)evaluation_free);
    g_autoptr(Dataset) test_dataset = o->tests ? run_test(cli, o, plan, model, test, error) : NULL;
    if (o->tests && !test_dataset)
        return false;
    g_autofree double *importance = explain_importance(model, dataset);
    g_autofree char *scheme =
        plan->scheme.folds
            ? g_strdup_printf("Cross-validated, %zu folds x %zu repeats", plan->scheme.folds,
                              plan->scheme.repeats)
            : g_strdup_printf("Cross-validated, each of %zu projects left out in turn",
                              folds->count);
    return write_outputs(cli, o, model,
                         &(Results){scheme, validation, test, best, dataset->features, importance},
                         error);
}

static bool run(Cli *cli, GError **error)
{
    Options options = {0};
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GPtrArray) grids = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Plan plan = {.learners = chosen, .grids = grids};
    if (!parse_options(cli, &options, error))
        return false;
    choose_defaults(&options, cli->operands->len);
    if (!make_plan(&options, &plan, error))
        return false;
    g_autoptr(Dataset) dataset = load_training(cli, &options, &plan, error);
    return dataset && train(cli, &options, &plan, dataset, error);
}

int main(int argc, char **argv)
{
    static const Command command = {
        NULL, "[TABLE]...",
        "Train and evaluate a model on labelled tables (default: the bundled corpus).\nThe "
        "defaults below are the paper's, and hold when you name both a table and --model. "
        "Otherwise\nthey are --scale project --sampling subject --eliminate no, and on the corpus "
        "--features source.",
        "vptrain --model gbm --cv 10x5", run};
    gsl_set_error_handler_off();
    return cli_main("vptrain", NULL, &command, 1, argc, argv);
}
