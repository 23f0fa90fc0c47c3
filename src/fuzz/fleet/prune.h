/* Takes the inputs that add no coverage out of a target's corpus. No fuzzer may run on it. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fuzzers/merge.h"

/* What a merge has shown of a target's corpus and its spare seeds, the smallest first. */
typedef struct {
    GPtrArray *stored, *paths; /* of each input: within the target's folder, and absolute */
    Gain *gains;
    size_t edges;
    bool is_whole; /* the merge has come to the last input */
} Survey;

Survey survey_corpus(CorpusMerge *merge, const char *folder);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* With `keeps_older`, only what has come in during this call may go. `merge` gives the limits. */
bool prune_corpus(const Checker *checker, const CorpusMerge *merge, Survey *survey,
                  bool keeps_older, GError **error);
