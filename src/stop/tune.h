/* Learns from past trials the rule that keeps a share of their bugs in the least time. */
#pragma once

#include "stop/rule.h"

typedef enum {
    RULE_BEST,
    RULE_WINDOW,
    RULE_RATE
} RuleKind;

typedef struct {
    double keep;
    bool each_subject; /* hold `keep` for every subject, not only for all together */
    RuleKind kind;     /* RULE_BEST takes rates only if they win on held-out trials */
    size_t jobs;
} TuneOptions;

/* `trials` are sorted, know their bugs, and have a measure in common. */
Rule *tune_rule(const GPtrArray *trials, const TuneOptions *options);
/* Deals the trials into two halves, tunes on each, and returns where each trial stops under the
 * rule of the other half. NULL with fewer than two trials. */
const Tick **tune_held_out(const GPtrArray *trials, const TuneOptions *options);
