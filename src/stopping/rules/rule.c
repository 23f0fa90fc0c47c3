#include "stopping/rules/rule.h"

#include "base/text.h"

#include <math.h>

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

static bool knows_subject(const Rule *rule, const char *subject)
{
    return rule_criterion(rule, subject) != &rule->fallback;
}

GPtrArray *rule_unseen_subjects(const Rule *rule, const GPtrArray *trials)
{
    GPtrArray *unseen = strings_new();

    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const Trial *trial = trials->pdata[i];
        if (!knows_subject(rule, trial->subject))
            strings_add(unseen, trial->subject);
    }
    return unseen;
}

bool rule_knows_any_subject(const Rule *rule, const GPtrArray *trials)
{
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (knows_subject(rule, trial->subject))
            return true;
    }
    return false;
}

bool rule_unit_differs(const Rule *rule, const Trial *trial)
{
    /* A criterion whose unit depends on the trial fits every trial. */
    const Criterion *criterion = rule_criterion(rule, trial->subject);
    if (criterion->by_functions == FUNCTIONS_IN_OWN_TRIALS)
        return false;

    return criterion_measure(criterion, trial) == MEASURE_COVERAGE && rule->unit != trial->unit;
}
