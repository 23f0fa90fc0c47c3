/* The two kinds of rule that tuning chooses between. */
#pragma once

#include "stop/curves.h"
#include "stop/tune.h"

/* A window, an epsilon and a budget for each subject, and for the default. RULE_BUDGET has only the
 * last. */
Rule *tune_windows(const GPtrArray *trials, const TuneOptions *options);
/* Gives each subject of `rule` a fitted rate of new bugs in place of its window. */
void tune_rates(Rule *rule, const GPtrArray *trials, const TuneOptions *options);
