/* Scores the groups of trials of one subject, and tests each against the first. */
#pragma once

#include "stats/rank_test.h"
#include "stopping/timeline/trial.h"

/* What is measured in each trial. */
typedef enum {
    SCORE_TARGETS,      /* how many targets it reached */
    SCORE_TARGET_SHARE, /* the share of its inputs that reached a target, as a mean over targets */
    SCORE_BUGS,
    SCORE_TIME_TO_ERROR,
    N_SCORES
} Score;

/* NaN stands for what the trials do not record. */
typedef struct {
    const char *name;
    GPtrArray *trials;
    double distinct_bugs;
    double exclusive_bugs; /* that no other group found */
    double means[N_SCORES];
    RankTest tests[N_SCORES]; /* against the first group */
} TrialGroup;

/* Fills in all but `name` and `trials`. `target`, as "file:line", is the only one to count; NULL
 * counts all. */
void compare_scores(TrialGroup *groups, size_t count, const char *target);
