/* Finds the functions that inputs reach in a binary without probes, by running them under
 * breakpoints. It tells whether a function was reached, not how often. */
#pragma once

#include "fuzz/exec/replayer.h"

typedef struct Survey Survey;

/* Takes over `invocation`. The target's functions are added to `functions`, where each counts
 * 1 input once it is reached. */
Survey *survey_new(Invocation *invocation, const char *scratch, double limit_s,
                   CoverageMap *functions);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Runs an input to its end. One that `is_crash` gets a process to itself. Fails when this
 * target cannot be surveyed, and the error says what is missing and how to get it. */
bool survey_run(Survey *survey, const GString *input, bool is_crash, ReplayEnd *end,
                GError **error);
