/* The leader's part: it samples the team's coverage, and decides when the campaign ends. */
#pragma once

#include "live/clock.h"
#include "live/counts.h"
#include "live/options.h"
#include "live/record.h"

typedef struct {
    const RunOptions *options;
    Record *record;
    Ledger *ledger;
    Counts *counts;
    Stopper stopper;
    double looked_s;                      /* the last time at which a sample was due */
    guint64 steps_with_inputs, edge_news; /* of the clock, at the last sample */
    bool is_coarse;                       /* the fuzzer may count most inputs only when it ends */
} Lead;

/* Goes on from the record. `ledger` and `counts` are borrowed, and `run` has this run's counts. */
Lead *lead_new(const RunOptions *options, const Criterion *criterion, Ledger *ledger,
               Counts *counts, const CoverageMap *run, GError **error);
void lead_free(Lead *lead);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lead, lead_free)

/* Judges the record anew, and goes on by this criterion. */
bool lead_change_criterion(Lead *lead, const Criterion *criterion, GError **error);

/* "saturated", "not_worth_it" or "max_time" when the campaign has reached its end; else NULL. */
const char *lead_reason(const Lead *lead);
bool lead_sample_is_due(const Lead *lead, double age_s);
/* The time at which to note what is found now: that of the sample that is due, or else one after
 * the last sample, so that replay counts it where we do. */
double lead_time_s(const Lead *lead, double age_s);
/* Takes a sample at that time, unless no input has run since the last. */
bool lead_sample(Lead *lead, const RunClock *clock, const CoverageMap *run, bool is_last,
                 GError **error);

/* `known` is the set of bugs that are not new. */
json_t *lead_status(const Lead *lead, const CoverageMap *run, GHashTable *known);
