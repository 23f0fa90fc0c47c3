/* A process that examines findings one at a time, so that a slow replay holds nothing up. */
#pragma once

#include "triage/finding.h"

typedef struct Examiner Examiner;

Examiner *examiner_new(const char *campaign, const char *instance, const char *scratch);
/* Ends a replay that is under way; its finding stays pending. */
void examiner_free(Examiner *examiner);

/* The outcome goes into the instance's journal. */
bool examiner_begin(Examiner *examiner, const Finding *finding, const GPtrArray *fuzzers,
                    GError **error);
bool examiner_poll(Examiner *examiner, bool *is_busy, GError **error);
