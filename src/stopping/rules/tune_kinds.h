/* The two kinds of rule that tuning chooses between. */
#pragma once

#include "stopping/rules/curves.h"
#include "stopping/rules/rule.h"
#include "stopping/rules/tune_options.h"

/* Sums of bugs have fractions, and so do not compare exactly. */
#define BUGS_SLACK 1e-9

/* Chooses a window, an epsilon and a budget for each subject, and for the fallback.
 * For RULE_BUDGET it chooses only budgets. */
Rule *tune_windows(const GPtrArray *trials, const TuneOptions *options);
/* Gives each subject of `rule` a fitted rate of new bugs in place of its window. */
void tune_rates(Rule *rule, const GPtrArray *trials, const TuneOptions *options);
