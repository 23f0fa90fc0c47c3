#include "cli/vptrain/options.h"

#include "base/text.h"
#include "predict/features/catalogue.h"

#define MAX_BAG 1000
#define MAX_FOLDS 1000

/* The choices are in the order of `learners`, of Sampling, and of the enums below. */
#define MODEL_CHOICES "glm svm mlp rdf gbm all"
#define SAMPLING_CHOICES "down up subject"
#define SCALE_CHOICES "none project"
#define KERNEL_CHOICES "linear rbf"
#define ELIMINATE_CHOICES "no yes"

enum {
    MODEL_ALL = N_LEARNERS
};

enum {
    SCALE_NONE,
    SCALE_PROJECT
};

enum {
    KERNEL_LINEAR,
    KERNEL_RBF
};

/* Naming a model and a table follows the paper. Otherwise the aim is a model for other projects,
 * and these defaults serve it better. */
static void choose_defaults(Options *options, bool has_tables)
{
    if (options->model && has_tables)
        return;

    if (!options->scale)
        options->scale = "project";
    if (!options->sampling && !options->upsample)
        options->sampling = "subject";
    if (!options->eliminate)
        options->eliminate = "no";
    if (!options->features && !has_tables)
        options->features = "source";
    if (options->model)
        return;

    options->model = "glm";
    if (!options->bag)
        options->bag = "10";
    if (!options->set)
        options->set = "ridge=1";
}

bool options_parse(Cli *cli, Options *options, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_TEXT("model", &options->model, "KIND",
                    "glm, svm, mlp, rdf, gbm, or all to compare them and save the best (default: "
                    "the bundled model's kind, a bag of 10 glm fits with ridge=1)"),
        OPTION_TEXT("cv", &options->cv, "KxR",
                    "K folds repeated R times, or 'subject' to leave out one project at a time "
                    "(default: 10x5)"),
        OPTION_LIST("test", &options->tests, "TABLE",
                    "Also score the finished model on this table; may repeat"),
        OPTION_TEXT("features", &options->features, "LIST",
                    "paper, all, source for those that need no analyzer, or names joined by commas "
                    "(default: all)"),
        OPTION_TEXT("bag", &options->bag, "N",
                    "Average N fits, each on a sample of its own (default: 1)"),
        OPTION_TEXT("sampling", &options->sampling, "HOW",
                    "Balance the classes: down, up, or subject for down within each project "
                    "(default: down)"),
        OPTION_FLAG("upsample", &options->upsample, "The same as --sampling up"),
        OPTION_TEXT("scale", &options->scale, "HOW",
                    "project centres each feature's logarithm within its project (default: none)"),
        OPTION_TEXT("eliminate", &options->eliminate, "yes|no",
                    "Drop rare and correlated features (default: yes, but no with --bag)"),
        OPTION_TEXT("kernel", &options->kernel, "KIND", "linear or rbf, for svm (default: linear)"),
        OPTION_TEXT("set", &options->set, "LIST",
                    "Fix parameters instead of tuning them, as in trees=300,splits=4"),
        OPTION_FLAG("shuffle-labels", &options->shuffle_labels,
                    "A check for leaks: every AUC should then be near 0.5"),
        OPTION_TEXT("seed", &options->seed, "N", "Seed all random choices (default: 1)"),
        OPTION_TEXT("metrics", &options->metrics, "FILE",
                    "Write the scores here (default: metrics.csv)"),
        OPTION_TEXT("html", &options->html, "FILE",
                    "Write a page with ROC curves and feature importance"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {
        .options = entries,
        .default_output = "model.json",
        .output_help = "Write the model here (default: model.json)",
        .max_operands = G_MAXSIZE,
    };

    if (!cli_parse(cli, &syntax, error))
        return false;

    choose_defaults(options, cli->operands->len > 0);
    return true;
}

/* Reads "10x5", or "10" for one repeat. */
static bool parse_folds_and_repeats(const char *text, Scheme *scheme)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "xX", 2);
    if (!parts[0])
        return false;

    if (!cli_count("", parts[0], 2, MAX_FOLDS, &scheme->folds, NULL))
        return false;
    return cli_count("", parts[1], 1, MAX_FOLDS, &scheme->repeats, NULL);
}

static bool parse_scheme(const char *text, Scheme *scheme, GError **error)
{
    if (!text) {
        *scheme = (Scheme){.folds = 10, .repeats = 5};
        return true;
    }

    *scheme = (Scheme){.folds = 0, .repeats = 1};
    if (g_ascii_strcasecmp(text, "subject") == 0)
        return true;

    if (!parse_folds_and_repeats(text, scheme))
        return misuse(
            error, "--cv: expected folds and repeats, such as 10x5, or 'subject'; got '%s'", text);
    return true;
}

static bool parse_recipe(const Options *options, Sampling sampling, Recipe *recipe, GError **error)
{
    size_t seed = 1;
    if (!cli_count("--seed", options->seed, 0, G_MAXUINT32, &seed, error))
        return false;

    size_t bag = 1;
    if (!cli_count("--bag", options->bag, 1, MAX_BAG, &bag, error))
        return false;

    size_t eliminate = bag == 1;
    if (!cli_choice("--eliminate", options->eliminate, ELIMINATE_CHOICES, &eliminate, error))
        return false;

    *recipe = (Recipe){.sampling = sampling, .bag = bag, .eliminate = eliminate, .seed = seed};
    return true;
}

/* `model` is a position in `learners`, or MODEL_ALL. */
static bool add_candidates(TrainingPlan *plan, size_t model, bool is_rbf, const char *fixed,
                           GError **error)
{
    if (is_rbf && model != MODEL_ALL && learners[model] != &svm_learner)
        return misuse(error, "--kernel applies to --model svm");

    g_autofree char *fixed_with_rbf = g_strjoin(",", "rbf=1", fixed, NULL);
    for (size_t i = 0; i < N_LEARNERS; i++) {
        if (model != i && model != MODEL_ALL)
            continue;

        bool takes_rbf = is_rbf && learners[i] == &svm_learner;
        if (!training_plan_add(plan, learners[i], takes_rbf ? fixed_with_rbf : fixed, error))
            return false;
    }
    return true;
}

bool options_make_plan(const Options *options, TrainingPlan *plan, GError **error)
{
    size_t model = 0;
    if (!cli_choice("--model", options->model, MODEL_CHOICES, &model, error))
        return false;

    size_t sampling = options->upsample ? SAMPLING_UP : SAMPLING_DOWN;
    if (!cli_choice("--sampling", options->sampling, SAMPLING_CHOICES, &sampling, error))
        return false;

    size_t scale = SCALE_NONE;
    if (!cli_choice("--scale", options->scale, SCALE_CHOICES, &scale, error))
        return false;
    plan->centre_projects = scale == SCALE_PROJECT;

    size_t kernel = KERNEL_LINEAR;
    if (!cli_choice("--kernel", options->kernel, KERNEL_CHOICES, &kernel, error))
        return false;

    if (!parse_recipe(options, (Sampling)sampling, &plan->recipe, error))
        return false;
    if (!parse_scheme(options->cv, &plan->scheme, error))
        return false;
    return add_candidates(plan, model, kernel == KERNEL_RBF, options->set, error);
}

static void add_once(GPtrArray *names, const char *name)
{
    if (strings_find(names, name) < 0)
        strings_add(names, name);
}

static void add_paper_features(GPtrArray *names)
{
    for (size_t i = 0; i < N_PAPER_FEATURES; i++)
        add_once(names, feature_catalogue[i].name);
}

static void add_source_features(GPtrArray *names)
{
    for (size_t i = 0; i < n_features; i++) {
        const Feature *feature = &feature_catalogue[i];
        if (!feature_needs_analyzer(feature) && !feature->is_for_reasons)
            add_once(names, feature->name);
    }
}

GPtrArray *options_features(const Options *options)
{
    if (!options->features || g_ascii_strcasecmp(options->features, "all") == 0)
        return NULL;

    g_autofree char *list = g_ascii_strdown(options->features, -1);
    g_auto(GStrv) words = g_strsplit_set(list, ", ", -1);
    GPtrArray *names = strings_new();

    for (size_t i = 0; words[i]; i++) {
        if (g_str_equal(words[i], "paper"))
            add_paper_features(names);
        else if (g_str_equal(words[i], "source"))
            add_source_features(names);
        else if (*words[i])
            add_once(names, words[i]);
    }
    return names;
}
