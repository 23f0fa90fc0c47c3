/* Samples the team's coverage into the record, and applies the stopping criterion to it. Only the
 * leading instance has a sampler. */
#pragma once

#include "fuzz/campaign/counts.h"
#include "fuzz/campaign/options.h"
#include "fuzz/campaign/record.h"
#include "fuzz/engine/clock.h"

typedef struct {
    const RunOptions *options;
    Record *record;
    Ledger *ledger;
    Counts *counts;
    Stopper stopper;
    double last_due_s;                       /* the last time at which a sample was due */
    guint64 steps_with_inputs, edge_updates; /* of the clock, at the last sample */
    bool is_coarse; /* the fuzzer may count most inputs only when it ends */
} Sampler;

/* Goes on from the record. `ledger` and `counts` are borrowed, and `run` has this run's counts. */
Sampler *sampler_new(const RunOptions *options, const Criterion *criterion, Ledger *ledger,
                     Counts *counts, const CoverageMap *run, GError **error);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Goes on by this criterion, which judges the whole record anew at the next sample. */
bool sampler_change_criterion(Sampler *sampler, const Criterion *criterion, GError **error);

/* END_NONE until the campaign has reached its end. */
EndReason sampler_end_reason(const Sampler *sampler);
bool sampler_sample_is_due(const Sampler *sampler, double age_s);
/* The time at which to note what is found now: that of the sample that is due, or else one after
 * the last sample, so that replay counts it where we do. */
double sampler_time_s(const Sampler *sampler, double age_s);
/* Takes a sample at that time, unless no input has run since the last. */
bool sampler_take_sample(Sampler *sampler, const RunClock *clock, const CoverageMap *run,
                         bool is_last, GError **error);

/* `known` is the set of bugs that are not new. */
Status *sampler_status(const Sampler *sampler, const CoverageMap *run, GHashTable *known);
