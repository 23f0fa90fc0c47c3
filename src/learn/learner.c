#include "learn/learner.h"

#include "base/text.h"

#include <string.h>

const Learner *const learners[N_LEARNERS] = {&glm_learner, &svm_learner, &mlp_learner, &rdf_learner,
                                             &gbm_learner};

static const struct {
    const char *name;
    double low, high;
    bool whole;
} params[N_PARAMS] = {
    [PARAM_TREES] = {"trees", 1, 10000, true},
    [PARAM_SPLITS] = {"splits", 1, 1000, true},
    [PARAM_SHRINKAGE] = {"shrinkage", 1e-4, 1, false},
    [PARAM_LEAF_ROWS] = {"leaf_rows", 1, 1e6, true},
    [PARAM_SPLIT_FEATURES] = {"split_features", 0, 1e4, true},
    [PARAM_UNITS] = {"units", 1, 256, true},
    [PARAM_COST] = {"cost", 1e-6, 1e3, false},
    [PARAM_RBF] = {"rbf", 0, 1, true},
    [PARAM_RIDGE] = {"ridge", 0, 1e6, false},
};

const Learner *learner_named(const char *name)
{
    for (size_t i = 0; i < N_LEARNERS; i++)
        if (g_ascii_strcasecmp(learners[i]->name, name) == 0)
            return learners[i];
    return NULL;
}

static bool fix_param(const Learner *learner, const char *assignment, Setting *setting,
                      GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    for (size_t i = 0; parts[0] && i < N_PARAMS; i++) {
        if (!g_str_equal(g_strstrip(parts[0]), params[i].name) ||
            !text_in(parts[0], learner->param_names))
            continue;
        double *value = &setting->params[i];
        return (parts[1] && text_to_number(parts[1], value) && *value >= params[i].low &&
                *value <= params[i].high && (!params[i].whole || *value == floor(*value))) ||
               misuse(error, "--set: %s takes a %snumber from %g to %g", parts[0],
                      params[i].whole ? "whole " : "", params[i].low, params[i].high);
    }
    return misuse(error, "--set %s: the parameters of %s are: %s", assignment, learner->name,
                  learner->param_names);
}

static bool same_params(const Setting *a, const Setting *b, Param first)
{
    for (size_t i = first; i < N_PARAMS; i++)
        if (a->params[i] != b->params[i])
            return false;
    return true;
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
        bool is_new = true;
        for (guint j = 0; j < grid->len; j++)
            is_new &= !same_params(&setting, &g_array_index(grid, Setting, j), PARAM_TREES);
        if (is_new)
            g_array_append_val(grid, setting);
    }
    return g_steal_pointer(&grid);
}

char *setting_text(const Learner *learner, const Setting *setting)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < N_PARAMS; i++)
        if (text_in(params[i].name, learner->param_names))
            g_string_append_printf(text, "%s%s=%g", text->len ? "," : "", params[i].name,
                                   setting->params[i]);
    return g_string_free(text, false);
}

bool settings_share_fit(const Setting *fewer_trees, const Setting *more_trees)
{
    return fewer_trees->params[PARAM_TREES] < more_trees->params[PARAM_TREES] &&
           same_params(fewer_trees, more_trees, PARAM_TREES + 1);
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
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *number = json_array_get(array, i);
        if (!json_is_number(number) || fabs(json_number_value(number)) > 1e31)
            return NULL;
        float value = (float)json_number_value(number);
        g_array_append_val(values, value);
    }
    return json_is_array(array) ? g_steal_pointer(&values) : NULL;
}
