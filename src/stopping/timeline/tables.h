/* Reads campaigns that come as tables. Each reader appends finished trials. */
#pragma once

#include "base/input.h"
#include "crash/identity.h"
#include "stopping/timeline/fuzzer_stats.h"
#include "stopping/timeline/source.h"
#include "stopping/timeline/trial.h"

#define NO_TRIAL_WARNING "%s:%zu: the row names no trial, like a row of totals, and is skipped"

/* Green Fuzzing's fuzzer_cov_data.csv, with the ml_model_config.csv beside it. */
bool green_table_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error);
/* FuzzBench's data.csv. */
bool fuzzbench_load(const Source *source, GPtrArray *trials, GPtrArray *warnings, GError **error);
/* AFL's and AFL++'s plot_data, with the fuzzer_stats and crashes.csv beside it. */
bool plot_data_load(const Source *source, BugRule rule, GPtrArray *trials, GPtrArray *warnings,
                    GError **error);
/* Magma's results as JSON. They give no length, so every trial is taken to last as many whole days
 * as the latest time in the file needs. */
bool magma_load(const Source *source, GPtrArray *trials, GError **error);
bool magma_recognise(const Input *input);
