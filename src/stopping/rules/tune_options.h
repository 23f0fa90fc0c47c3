/* What tuning is asked for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    RULE_BEST, /* rates if they win on held-out trials, else windows */
    RULE_WINDOW,
    RULE_RATE,
    RULE_BUDGET
} RuleKind;

typedef struct {
    double keep;
    bool each_subject; /* hold `keep` for every subject, not only for all together */
    RuleKind kind;
    size_t jobs;
} TuneOptions;
