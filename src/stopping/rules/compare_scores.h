/* Scores the groups of trials of one subject, and tests each against the first. */
#pragma once

#include "stopping/rules/compare.h"

/* Fills in all but `name` and `trials`. `target` is as for comparison_new. */
void compare_scores(TrialGroup *groups, size_t count, const char *target);
