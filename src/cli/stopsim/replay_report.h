/* The tables and sentences about a replay that the terminal and the page both show. */
#pragma once

#include "cli/stopsim/wording.h"
#include "cli/worth.h"

typedef struct {
    const Replay *replay;
    const GArray *curves;
    const CpuCost *cpu_cost;
    size_t jobs;
    double keep; /* the share of bugs that the conclusion compares at */
    TimeUnit unit;
} ReplayReport;

/* A row for each strategy, over `count` trials from `first`. */
Grid *replay_report_tradeoffs(const ReplayReport *report, size_t first, size_t count);
/* A row for each curve. */
Grid *replay_report_costs(const ReplayReport *report);
/* The cheapest way of stopping against a fixed budget, in a sentence. There must be curves. */
char *replay_report_finding(const ReplayReport *report);
/* A list of sentences. */
GPtrArray *replay_report_conclusion(const ReplayReport *report);

/* What a curve's or a strategy's label means, in words. */
const char *method_title(const char *label);
