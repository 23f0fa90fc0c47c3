/* Groups of trials on one subject side by side, by the measures of SASTFuzz's section 5. */
#pragma once

#include "campaign/trial.h"
#include "stats/rank_test.h"

typedef enum {
    SCORE_TARGETS,
    SCORE_TARGET_SHARE,
    SCORE_BUGS,
    SCORE_TIME_TO_ERROR,
    N_SCORES
} Score;

extern const char *const score_names[N_SCORES];

/* NaN stands for what the trials do not record. */
typedef struct {
    const char *name;
    GPtrArray *trials;
    double distinct_bugs, exclusive_bugs;
    double means[N_SCORES];
    RankTest tests[N_SCORES]; /* against the first group */
} Contender;

/* Fills in all but `name` and `trials`. `target`, as "file:line" or NULL, is the only one to count.
 */
void compare_contenders(Contender *contenders, size_t count, const char *target);
