/* Runs a single campaign on the real clock, as the only work of this process. */
#pragma once

#include "fuzz/campaign/campaign.h"

#define RUN_SHORTEST_SAMPLE_S 0.01

/* The time between samples, where none is asked for. `window_s` is infinite without a window. */
double run_default_sample_s(const RunOptions *options, double window_s);
/* Steps the campaign until it has ended. Signals to this process interrupt it. */
void run_until_end(Campaign *campaign);
/* The CPU time that an early stop has saved against running until `max_time_s`; NaN when the
 * campaign did not stop early. */
double run_saved_cpu_s(const RunOptions *options, const Status *result);
