/* Learns from past trials the rule that keeps a share of their bugs in the least time. */
#pragma once

#include "stop/rule.h"

/* A subject whose history holds too few bugs to learn from runs at least until its coverage
 * saturates over this share of the campaign's length. So does an unseen subject. */
#define FLOOR_SHARE (1.0 / 24)
#define FEW_BUGS_IN_ALL 10
#define FEW_BUGS_A_TRIAL 0.5

typedef struct {
    double keep;
    bool each_subject; /* hold `keep` for every subject, not only for all together */
    bool plain;        /* try no growing window and no relative epsilon */
    size_t jobs;
} TuneOptions;

/* `trials` are sorted, and know their bugs. */
Rule *tune_rule(const GPtrArray *trials, const TuneOptions *options);
/* Splits each subject's and fuzzer's trials in two, tunes on each half, and returns where each
 * trial stops under the rule of the other half. NULL with fewer than two trials. */
const Tick **tune_held_out(const GPtrArray *trials, const TuneOptions *options);
