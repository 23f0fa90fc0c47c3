#include "stop/rule.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>

#define FORMAT "greenfuzz rule"
#define VERSION 1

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
    *rule = (Rule){.keep = keep, .subjects = string_map_new(g_free)};
    return rule;
}

void rule_free(Rule *rule)
{
    if (!rule)
        return;
    g_hash_table_unref(rule->subjects);
    g_free(rule);
}

static gboolean is_named(void *name, void *criterion G_GNUC_UNUSED, void *wanted)
{
    return g_ascii_strcasecmp(name, wanted) == 0;
}

const Criterion *rule_criterion(const Rule *rule, const char *subject)
{
    const Criterion *own = g_hash_table_lookup(rule->subjects, subject);
    own = own ? own : g_hash_table_find(rule->subjects, is_named, (void *)subject);
    return own ? own : &rule->fallback;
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
        json_object_set_new(subjects, name,
                            criterion_to_json(rule_criterion(rule, names->pdata[i])));
    }
    g_autoptr(json_t) document =
        json_pack("{ss si sf so so}", "format", FORMAT, "version", VERSION, "keep", rule->keep,
                  "default", criterion_to_json(&rule->fallback), "subjects", subjects);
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

Rule *rule_load(const char *path, GError **error)
{
    g_autoptr(json_t) document = json_read_file(path, error);
    if (!document || !json_check_format(document, path, FORMAT, VERSION, error))
        return NULL;
    g_autoptr(Rule) rule = rule_new(json_number_at(document, "keep"));
    if (!criterion_from_json(json_at(document, "default"), path, "default", &rule->fallback, error))
        return NULL;
    json_t *subjects = json_at(document, "subjects");
    if (subjects && !json_is_object(subjects))
        return fail_null(error, "%s: \"subjects\" must be an object with a criterion for each name",
                         path);
    for (void *at = json_object_iter(subjects); at; at = json_object_iter_next(subjects, at)) {
        Criterion *criterion = g_new(Criterion, 1);
        g_hash_table_insert(rule->subjects, g_strdup(json_object_iter_key(at)), criterion);
        if (!criterion_from_json(json_object_iter_value(at), path, json_object_iter_key(at),
                                 criterion, error))
            return NULL;
    }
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
    if (c->floor_window_s > 0)
        g_string_append_printf(text, "; not before coverage is flat for %s",
                               duration_text(c->floor_window_s).text);
    return g_string_free(text, false);
}
