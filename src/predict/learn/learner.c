#include "predict/learn/learner.h"

#include "base/text.h"

/* It is above the range of any column, and well within float. */
#define MAX_STORED_NUMBER 1e31

const Learner *const learners[N_LEARNERS] = {&glm_learner, &svm_learner, &mlp_learner, &rdf_learner,
                                             &gbm_learner};

typedef struct {
    const char *name;
    double low, high;
    bool is_whole;
} ParamRange;

static const ParamRange params[N_PARAMS] = {
    [PARAM_TREES] = {.name = "trees", .low = 1, .high = 10000, .is_whole = true},
    [PARAM_SPLITS] = {.name = "splits", .low = 1, .high = 1000, .is_whole = true},
    [PARAM_SHRINKAGE] = {.name = "shrinkage", .low = 1e-4, .high = 1},
    [PARAM_LEAF_ROWS] = {.name = "leaf_rows", .low = 1, .high = 1e6, .is_whole = true},
    [PARAM_SPLIT_FEATURES] = {.name = "split_features", .low = 0, .high = 1e4, .is_whole = true},
    [PARAM_UNITS] = {.name = "units", .low = 1, .high = 256, .is_whole = true},
    [PARAM_COST] = {.name = "cost", .low = 1e-6, .high = 1e3},
    [PARAM_RBF] = {.name = "rbf", .low = 0, .high = 1, .is_whole = true},
    [PARAM_RIDGE] = {.name = "ridge", .low = 0, .high = 1e6},
};

const Learner *learner_named(const char *name)
{
    for (size_t i = 0; i < N_LEARNERS; i++)
        if (g_ascii_strcasecmp(learners[i]->name, name) == 0)
            return learners[i];
    return NULL;
}

static bool has_param(const Learner *learner, Param param)
{
    return text_is_one_of(params[param].name, learner->param_names);
}

/* Returns N_PARAMS when the learner has none of that name. */
static Param param_named(const Learner *learner, const char *name)
{
    for (Param param = 0; param < N_PARAMS; param++)
        if (g_str_equal(name, params[param].name) && has_param(learner, param))
            return param;
    return N_PARAMS;
}

static bool parse_value(const char *text, const ParamRange *range, double *value)
{
    if (!text || !text_to_number(text, value))
        return false;
    if (range->is_whole && *value != floor(*value))
        return false;
    return *value >= range->low && *value <= range->high;
}

/* Applies an assignment such as "trees=300". */
static bool fix_param(const Learner *learner, const char *assignment, Setting *setting,
                      GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    Param param = N_PARAMS;
    if (parts[0])
        param = param_named(learner, g_strstrip(parts[0]));
    if (param == N_PARAMS)
        return misuse(error, "--set %s: the parameters of %s are: %s", assignment, learner->name,
                      learner->param_names);

    const ParamRange *range = &params[param];
    if (!parse_value(parts[1], range, &setting->params[param]))
        return misuse(error, "--set: %s takes a %snumber from %g to %g", range->name,
                      range->is_whole ? "whole " : "", range->low, range->high);
    return true;
}

static bool same_but_for_trees(const Setting *one, const Setting *other)
{
    for (Param param = 0; param < N_PARAMS; param++)
        if (param != PARAM_TREES && one->params[param] != other->params[param])
            return false;
    return true;
}

static bool grid_contains(const GArray *grid, const Setting *setting)
{
    for (guint i = 0; i < grid->len; i++) {
        const Setting *known = &g_array_index(grid, Setting, i);
        if (known->params[PARAM_TREES] == setting->params[PARAM_TREES] &&
            same_but_for_trees(known, setting))
            return true;
    }
    return false;
}

GArray *learner_grid(const Learner *learner, const char *fixed, GError **error)
{
    g_autoptr(GArray) grid = g_array_new(false, false, sizeof(Setting));
    g_auto(GStrv) assignments = g_strsplit(fixed ? fixed : "", ",", -1);

    for (size_t i = 0; i < learner->grid_size; i++) {
        Setting setting = learner->grid[i];
        for (char **assignment = assignments; *assignment; assignment++)
            if (!fix_param(learner, *assignment, &setting, error))
                return NULL;

        /* Fixing a parameter makes the settings that differed only in it equal. */
        if (!grid_contains(grid, &setting))
            g_array_append_val(grid, setting);
    }
    return g_steal_pointer(&grid);
}

char *setting_text(const Learner *learner, const Setting *setting)
{
    GString *text = g_string_new(NULL);

    for (Param param = 0; param < N_PARAMS; param++) {
        if (!has_param(learner, param))
            continue;
        if (text->len)
            g_string_append_c(text, ',');
        g_string_append_printf(text, "%s=%g", params[param].name, setting->params[param]);
    }
    return g_string_free(text, false);
}

bool settings_share_fit(const Setting *fewer_trees, const Setting *more_trees)
{
    return fewer_trees->params[PARAM_TREES] < more_trees->params[PARAM_TREES] &&
           same_but_for_trees(fewer_trees, more_trees);
}

json_t *floats_to_json(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_from_number(values[i]));
    return array;
}

GArray *floats_from_json(const json_t *array)
{
    if (!json_is_array(array))
        return NULL;

    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *number = json_array_get(array, i);
        if (!json_is_number(number) || fabs(json_number_value(number)) > MAX_STORED_NUMBER)
            return NULL;

        float value = (float)json_number_value(number);
        g_array_append_val(values, value);
    }
    return g_steal_pointer(&values);
}

bool float_is_index(float value, size_t count)
{
    return value >= 0 && value < count && value == floorf(value);
}
