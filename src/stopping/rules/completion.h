/* Continues trials that were stopped early by a fitted rate of bugs. Such trials are censored: they
 * do not show the bugs that they missed, so tuning on them as they are would make each new rule
 * stop sooner than the last. */
#pragma once

#include "stopping/timeline/trial.h"

/* New bugs an hour are `at_one_hour` times the age in hours to the `power`. */
typedef struct {
    double at_one_hour, power;
} PowerLaw;

/* A PowerLaw for each subject of the sorted trials, from what they recorded. */
GArray *power_laws_fit(const GPtrArray *trials);

/* Sets how long each trial would have run: `length_s`, or if that is NaN as its subject's other
 * trials did or were meant to. */
void completion_plan(const GPtrArray *trials, double length_s);
/* Copies of the trials. Those that fall short of their plan go on with flat coverage, and with the
 * bugs that their subject's law expects. */
GPtrArray *completion_apply(const GPtrArray *trials);
/* How many of those copies were continued. */
size_t completion_count(const GPtrArray *completed);
