/* A target's history is a timeline over all calls, whose clock is the target's CPU time. */
#pragma once

#include "stopping/timeline/trial.h"

Tick history_tick(double age_s, double bugs, double edges);
/* All zeroes for an empty history. */
Tick history_last(const Trial *history);
/* With `may_thin`, the sample replaces a last one that adds little to the one before. */
void history_add(Trial *history, Tick tick, bool may_thin);
/* Did the edges grow by over 1% in the last quarter of its age? */
bool history_still_grows(const Trial *history);
