/* rule.json: a criterion for each subject that was tuned on, and one for all others. */
#pragma once

#include "crash/identity.h"
#include "stopping/rules/criterion.h"

typedef struct {
    double keep;          /* the share of bugs that it was tuned to keep */
    Criterion fallback;   /* for unseen subjects */
    GHashTable *subjects; /* name -> Criterion */

    /* How the trials that it was tuned on were counted. */
    CoverageUnit unit;
    double cutoff;       /* NaN for the predictions' own flags */
    GHashTable *cutoffs; /* name -> double, where a subject had its own */
    BugRule bug_rule;

    GHashTable *laws; /* name -> PowerLaw; written for people to read, and not read back */
} Rule;

Rule *rule_new(double keep);
void rule_free(Rule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rule, rule_free)

/* Names are compared in any letter case when none is the same exactly. */
const Criterion *rule_criterion(const Rule *rule, const char *subject);
double rule_cutoff(const Rule *rule, const char *subject);

/* The names of the sorted trials' subjects that get the fallback. */
GPtrArray *rule_unseen_subjects(const Rule *rule, const GPtrArray *trials);
bool rule_knows_any_subject(const Rule *rule, const GPtrArray *trials);
/* Would it watch this trial's coverage in another unit than it was tuned on? */
bool rule_unit_differs(const Rule *rule, const Trial *trial);

GString *rule_to_json(const Rule *rule);
Rule *rule_load(const char *path, GError **error);
