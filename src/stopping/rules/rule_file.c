/* Writes and reads rule.json. */
#include "stopping/rules/rule.h"
#include "stopping/rules/rule_upgrade.h"

#include "base/json.h"
#include "base/text.h"
#include "stopping/rules/completion.h"

#include <math.h>

#define FORMAT "greenfuzz rule"
#define VERSION 3

/* One of a criterion's numbers. */
typedef struct {
    const char *key;
    size_t offset;
    /* These may be negative, and are written only for a criterion that has a rate. */
    bool is_coefficient;
} Field;

static const Field fields[] = {
    {.key = "window_s", .offset = offsetof(Criterion, window_s)},
    {.key = "epsilon", .offset = offsetof(Criterion, epsilon)},
    {.key = "budget_s", .offset = offsetof(Criterion, budget_s)},
    {.key = "floor_window_s", .offset = offsetof(Criterion, floor_window_s)},
    {.key = "rate_unit_s", .offset = offsetof(Criterion, rate.unit_s)},
    {.key = "rate_level", .offset = offsetof(Criterion, rate.level), .is_coefficient = true},
    {.key = "rate_age",
     .offset = offsetof(Criterion, rate.slopes[TERM_AGE]),
     .is_coefficient = true},
    {.key = "rate_flat",
     .offset = offsetof(Criterion, rate.slopes[TERM_FLAT]),
     .is_coefficient = true},
    {.key = "rate_bugs",
     .offset = offsetof(Criterion, rate.slopes[TERM_BUGS]),
     .is_coefficient = true},
};

static json_t *criterion_to_json(const Criterion *criterion)
{
    json_t *object = json_pack("{ss}", "measure", measure_names[criterion->measure]);
    bool has_rate = criterion->rate.unit_s > 0;

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].is_coefficient && !has_rate)
            continue;

        double number = G_STRUCT_MEMBER(double, criterion, fields[i].offset);
        json_object_set_new(object, fields[i].key, json_from_number(number));
    }
    return object;
}

static json_t *law_to_json(const PowerLaw *law)
{
    json_t *object = json_object();
    json_object_set_new(object, "at_one_hour", json_from_number(law->at_one_hour));
    json_object_set_new(object, "power", json_from_number(law->power));
    return object;
}

static json_t *subject_to_json(const Rule *rule, const char *subject)
{
    json_t *object = criterion_to_json(rule_criterion(rule, subject));

    if (g_hash_table_contains(rule->cutoffs, subject))
        json_object_set_new(object, "cutoff", json_real(rule_cutoff(rule, subject)));

    const PowerLaw *law = g_hash_table_lookup(rule->laws, subject);
    if (law)
        json_object_set_new(object, "bugs_an_hour", law_to_json(law));

    return object;
}

GString *rule_to_json(const Rule *rule)
{
    json_t *subjects = json_object();
    g_autoptr(GPtrArray) names = string_map_keys(rule->subjects);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *key = g_utf8_make_valid(names->pdata[i], -1);
        json_object_set_new(subjects, key, subject_to_json(rule, names->pdata[i]));
    }

    g_autoptr(json_t) document = json_object();
    json_object_set_new(document, "format", json_string(FORMAT));
    json_object_set_new(document, "version", json_integer(VERSION));
    json_object_set_new(document, "keep", json_real(rule->keep));
    json_object_set_new(document, "coverage_unit", json_string(unit_names[rule->unit]));
    json_object_set_new(document, "cutoff", json_from_number(rule->cutoff));
    json_object_set_new(document, "frames",
                        rule->bug_rule.frames ? json_integer((int)rule->bug_rule.frames)
                                              : json_null());
    json_object_set_new(document, "by_kind", json_boolean(rule->bug_rule.by_kind));
    json_object_set_new(document, "default", criterion_to_json(&rule->fallback));
    json_object_set_new(document, "subjects", subjects);

    return json_to_text(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
}

/* `name` is the subject's, or "default". A number that is absent is 0. */
static bool read_criterion(const json_t *object, const char *path, const char *name,
                           Criterion *criterion, GError **error)
{
    *criterion = (Criterion){0};
    if (!measure_from_name(json_text_at(object, "measure"), &criterion->measure))
        return fail(error, "%s: %s: \"measure\" must be crashes, functions, vulnerable or coverage",
                    path, name);

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const Field *field = &fields[i];
        const json_t *value = json_object_get(object, field->key);
        double number = json_number_value(value);

        bool has_wrong_type = value && !json_is_number(value);
        bool has_wrong_sign = number < 0 && !field->is_coefficient;
        if (has_wrong_type || has_wrong_sign)
            return fail(error, "%s: %s: \"%s\" must be a number%s", path, name, field->key,
                        field->is_coefficient ? "" : " of 0 or more");

        G_STRUCT_MEMBER(double, criterion, field->offset) = number;
    }

    bool can_stop = criterion->window_s + criterion->budget_s + criterion->rate.unit_s > 0;
    if (!can_stop)
        return fail(error, "%s: %s: would never stop; give it a \"window_s\" or a \"budget_s\"",
                    path, name);
    return true;
}

/* Gives NaN when there is none. */
static bool read_cutoff(const json_t *object, const char *path, double *cutoff, GError **error)
{
    const json_t *value = json_at(object, "cutoff");
    *cutoff = json_is_number(value) ? json_number_value(value) : NAN;
    if (!value || json_is_null(value))
        return true;

    if (!(*cutoff >= 0 && *cutoff <= 1))
        return fail(error, "%s: \"cutoff\" must be a number from 0 to 1, or null", path);
    return true;
}

static bool read_unit(const json_t *document, const char *path, CoverageUnit *unit,
                      CoverageByFunctions *by_functions, GError **error)
{
    const char *name = json_text_at(document, "coverage_unit");
    for (CoverageUnit known = 0; known < N_UNITS; known++) {
        if (g_ascii_strcasecmp(name, unit_names[known]) == 0) {
            *unit = known;
            *by_functions = known == UNIT_FUNCTIONS ? FUNCTIONS_EVERYWHERE : FUNCTIONS_NOWHERE;
            return true;
        }
    }

    if (rule_upgrade_coverage(document, by_functions))
        return true;
    return fail(error, "%s: \"coverage_unit\" must be edges, blocks or functions", path);
}

static bool read_bug_rule(const json_t *document, const char *path, BugRule *bug_rule,
                          GError **error)
{
    const json_t *value = json_at(document, "frames");
    bug_rule->frames = rule_upgrade_frames(document);
    if (value && !json_is_null(value)) {
        double frames = json_number_value(value);
        if (!(frames >= 1 && frames <= MAX_BUG_FRAMES))
            return fail(error, "%s: \"frames\" must be a number from 1 to %d", path,
                        MAX_BUG_FRAMES);
        bug_rule->frames = (size_t)frames;
    }

    bug_rule->by_kind = json_is_true(json_at(document, "by_kind"));
    return true;
}

static bool read_subject(const json_t *object, const char *path, const char *name, Rule *rule,
                         GError **error)
{
    Criterion criterion;
    if (!read_criterion(object, path, name, &criterion, error))
        return false;
    criterion.by_functions = rule->fallback.by_functions;

    double cutoff;
    if (!read_cutoff(object, path, &cutoff, error))
        return false;

    g_hash_table_insert(rule->subjects, g_strdup(name), g_memdup2(&criterion, sizeof criterion));
    if (!isnan(cutoff))
        g_hash_table_insert(rule->cutoffs, g_strdup(name), g_memdup2(&cutoff, sizeof cutoff));
    return true;
}

static bool read_subjects(const json_t *document, const char *path, Rule *rule, GError **error)
{
    json_t *subjects = json_at(document, "subjects");
    if (subjects && !json_is_object(subjects))
        return fail(error, "%s: \"subjects\" must be an object with a criterion for each name",
                    path);

    for (void *at = json_object_iter(subjects); at; at = json_object_iter_next(subjects, at))
        if (!read_subject(json_object_iter_value(at), path, json_object_iter_key(at), rule, error))
            return false;
    return true;
}

Rule *rule_load(const char *path, GError **error)
{
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document)
        return NULL;
    if (!json_check_format(document, path, FORMAT, VERSION, error))
        return NULL;

    g_autoptr(Rule) rule = rule_new(json_number_at(document, "keep"));
    CoverageByFunctions by_functions = FUNCTIONS_NOWHERE;
    if (!read_unit(document, path, &rule->unit, &by_functions, error))
        return NULL;
    if (!read_bug_rule(document, path, &rule->bug_rule, error))
        return NULL;
    if (!read_cutoff(document, path, &rule->cutoff, error))
        return NULL;

    if (!read_criterion(json_at(document, "default"), path, "default", &rule->fallback, error))
        return NULL;
    rule->fallback.by_functions = by_functions;

    if (!read_subjects(document, path, rule, error))
        return NULL;
    return g_steal_pointer(&rule);
}
