#include "stop/rule.h"

#include "base/json.h"
#include "base/text.h"
#include "stop/completion.h"

#include <math.h>

#define FORMAT "greenfuzz rule"
#define VERSION 2

static const struct {
    const char *key;
    size_t offset;
    bool is_rate; /* those may be negative, and are written only for a rule of that kind */
} fields[] = {
    {"window_s", offsetof(Criterion, window_s), false},
    {"epsilon", offsetof(Criterion, epsilon), false},
    {"budget_s", offsetof(Criterion, budget_s), false},
    {"floor_window_s", offsetof(Criterion, floor_window_s), false},
    {"rate_unit_s", offsetof(Criterion, rate.unit_s), false},
    {"rate_level", offsetof(Criterion, rate.level), true},
    {"rate_age", offsetof(Criterion, rate.slopes[TERM_AGE]), true},
    {"rate_flat", offsetof(Criterion, rate.slopes[TERM_FLAT]), true},
    {"rate_bugs", offsetof(Criterion, rate.slopes[TERM_BUGS]), true},
};

Rule *rule_new(double keep)
{
    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){.keep = keep,
                   .subjects = string_map_new(g_free),
                   .cutoff = NAN,
                   .cutoffs = string_map_new(g_free),
                   .laws = string_map_new(g_free),
                   .bug_rule = DEFAULT_BUG_RULE};
    return rule;
}

void rule_free(Rule *rule)
{
    if (!rule)
        return;
    g_hash_table_unref(rule->subjects);
    g_hash_table_unref(rule->cutoffs);
    g_hash_table_unref(rule->laws);
    g_free(rule);
}

const Criterion *rule_criterion(const Rule *rule, const char *subject)
{
    const Criterion *own = string_map_find(rule->subjects, subject);
    return own ? own : &rule->fallback;
}

double rule_cutoff(const Rule *rule, const char *subject)
{
    const double *own = string_map_find(rule->cutoffs, subject);
    return own ? *own : rule->cutoff;
}

static json_t *criterion_to_json(const Criterion *criterion)
{
    json_t *object = json_pack("{ss}", "measure", measure_names[criterion->measure]);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (!fields[i].is_rate || criterion->rate.unit_s > 0)
            json_object_set_new(
                object, fields[i].key,
                json_from_number(G_STRUCT_MEMBER(double, criterion, fields[i].offset)));
    return object;
}

GString *rule_to_json(const Rule *rule)
{
    json_t *subjects = json_object();
    g_autoptr(GPtrArray) names = string_map_keys(rule->subjects);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = g_utf8_make_valid(names->pdata[i], -1);
        json_t *criterion = criterion_to_json(rule_criterion(rule, names->pdata[i]));
        if (g_hash_table_contains(rule->cutoffs, names->pdata[i]))
            json_object_set_new(criterion, "cutoff", json_real(rule_cutoff(rule, names->pdata[i])));

        const PowerLaw *law = g_hash_table_lookup(rule->laws, names->pdata[i]);
        if (law)
            json_object_set_new(criterion, "bugs_an_hour",
                                json_pack("{so so}", "at_one_hour",
                                          json_from_number(law->at_one_hour), "power",
                                          json_from_number(law->power)));
        json_object_set_new(subjects, name, criterion);
    }

    g_autoptr(json_t) document = json_pack(
        "{ss si sf ss so si sb so so}", "format", FORMAT, "version", VERSION, "keep", rule->keep,
        "coverage_unit", unit_names[rule->unit], "cutoff", json_from_number(rule->cutoff), "frames",
        (int)rule->bug_rule.frames, "by_kind", rule->bug_rule.by_kind, "default",
        criterion_to_json(&rule->fallback), "subjects", subjects);
    return json_to_text(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
}

static bool criterion_from_json(const json_t *object, const char *path, const char *name,
                                Criterion *criterion, GError **error)
{
    *criterion = (Criterion){0};
    if (!measure_from_name(json_text_at(object, "measure"), &criterion->measure))
        return fail(error, "%s: %s: \"measure\" must be crashes, functions, vulnerable or coverage",
                    path, name);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const json_t *value = json_object_get(object, fields[i].key);
        double number = json_number_value(value);
        if ((value && !json_is_number(value)) || (number < 0 && !fields[i].is_rate))
            return fail(error, "%s: %s: \"%s\" must be a number%s", path, name, fields[i].key,
                        fields[i].is_rate ? "" : " of 0 or more");
        G_STRUCT_MEMBER(double, criterion, fields[i].offset) = number;
    }
    return criterion->window_s + criterion->budget_s + criterion->rate.unit_s > 0 ||
           fail(error, "%s: %s: would never stop; give it a \"window_s\" or a \"budget_s\"", path,
                name);
}

static bool read_cutoff(const json_t *object, const char *path, double *cutoff, GError **error)
{
    const json_t *value = json_at(object, "cutoff");
    *cutoff = json_is_number(value) ? json_number_value(value) : NAN;
    return !value || json_is_null(value) || (*cutoff >= 0 && *cutoff <= 1) ||
           fail(error, "%s: \"cutoff\" must be a number from 0 to 1, or null", path);
}

static bool read_counting(const json_t *document, const char *path, Rule *rule, GError **error)
{
    const char *unit = json_text_at(document, "coverage_unit");
    for (CoverageUnit known = 0; known < N_UNITS; known++) {
        if (g_ascii_strcasecmp(unit, unit_names[known]) == 0) {
            rule->unit = known;
            rule->knows_unit = true;
        }
    }
    if (!rule->knows_unit && json_number_at(document, "version") > 1)
        return fail(error, "%s: \"coverage_unit\" must be edges, blocks or functions", path);

    const json_t *frames = json_at(document, "frames");
    if (frames && !(json_number_value(frames) >= 1 && json_number_value(frames) <= MAX_BUG_FRAMES))
        return fail(error, "%s: \"frames\" must be a number from 1 to %d", path, MAX_BUG_FRAMES);
    if (frames)
        rule->bug_rule.frames = (size_t)json_number_value(frames);

    rule->bug_rule.by_kind = json_is_true(json_at(document, "by_kind"));
    return read_cutoff(document, path, &rule->cutoff, error);
}

static CoverageByFunctions coverage_by_functions(const Rule *rule)
{
    if (!rule->knows_unit)
        return FUNCTIONS_IN_OWN_TRIALS;
    return rule->unit == UNIT_FUNCTIONS ? FUNCTIONS_EVERYWHERE : FUNCTIONS_NOWHERE;
}

static bool read_subject(const json_t *object, const char *path, const char *name, Rule *rule,
                         GError **error)
{
    Criterion criterion;
    double cutoff;
    if (!criterion_from_json(object, path, name, &criterion, error) ||
        !read_cutoff(object, path, &cutoff, error))
        return false;

    criterion.by_functions = coverage_by_functions(rule);
    g_hash_table_insert(rule->subjects, g_strdup(name), g_memdup2(&criterion, sizeof criterion));
    if (!isnan(cutoff))
        g_hash_table_insert(rule->cutoffs, g_strdup(name), g_memdup2(&cutoff, sizeof cutoff));
    return true;
}

Rule *rule_load(const char *path, GError **error)
{
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document || !json_check_format(document, path, FORMAT, VERSION, error))
        return NULL;

    g_autoptr(Rule) rule = rule_new(json_number_at(document, "keep"));
    if (!read_counting(document, path, rule, error) ||
        !criterion_from_json(json_at(document, "default"), path, "default", &rule->fallback, error))
        return NULL;
    rule->fallback.by_functions = coverage_by_functions(rule);

    json_t *subjects = json_at(document, "subjects");
    if (subjects && !json_is_object(subjects))
        return fail_null(error, "%s: \"subjects\" must be an object with a criterion for each name",
                         path);
    for (void *at = json_object_iter(subjects); at; at = json_object_iter_next(subjects, at))
        if (!read_subject(json_object_iter_value(at), path, json_object_iter_key(at), rule, error))
            return NULL;
    return g_steal_pointer(&rule);
}

char *criterion_text(const Criterion *c)
{
    GString *text = g_string_new(NULL);
    if (c->rate.unit_s > 0)
        g_string_append_printf(text, "the bug rate, fitted on age, bugs and %s, is too low",
                               measure_names[c->measure]);
    else if (c->window_s > 0 && (c->budget_s == 0 || c->window_s < c->budget_s))
        g_string_append_printf(text, "%s up by at most %g in %s", measure_names[c->measure],
                               c->epsilon, duration_text(c->window_s).text);
    if (c->budget_s > 0)
        g_string_append_printf(text, "%sat %s", text->len ? ", or " : "",
                               duration_text(c->budget_s).text);
    if (c->worth_s > 0)
        g_string_append_printf(text, "%sthe next bug is expected to cost over %s of CPU time",
                               text->len ? ", or " : "", duration_text(c->worth_s).text);
    if (c->floor_window_s > 0)
        g_string_append_printf(text, "; not before coverage is flat for %s",
                               duration_text(c->floor_window_s).text);
    return g_string_free(text, false);
}
