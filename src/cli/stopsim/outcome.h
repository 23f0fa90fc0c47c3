/* What a replay found, as the terminal and the page show it. */
#pragma once

#include "cli/stopsim/loading.h"
#include "cli/worth.h"
#include "stop/curves.h"
#include "stop/replay.h"

typedef struct {
    const Replay *replay;
    const GArray *curves;
    const Strategy *rule; /* or NULL */
    bool rule_knows_subjects;
    const Tariff *tariff;
    size_t jobs;
    double keep;
    TimeUnit unit;
} Outcome;

/* Of `count` trials from `first`. */
Grid *outcome_tradeoff_grid(const Outcome *outcome, size_t first, size_t count);
Grid *outcome_cost_grid(const Outcome *outcome);
/* The conclusion in plain words: a list of sentences. */
GPtrArray *outcome_verdict(const Outcome *outcome);
GString *outcome_page(const Outcome *outcome);

const char *curve_title(const Curve *curve);
/* "keeps 88% of the bugs in 7.5 h a trial; a fixed budget needs 13.6 h for as many (ratio 0.551)"
 */
char *cost_beside_budget(CostPoint cost, const char *budget_name, double budget_s, TimeUnit unit);
