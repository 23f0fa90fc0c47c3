/* Runs a target with probes on saved inputs, each in a process of its own with a time limit. */
#pragma once

#include "fuzz/exec/probe_map.h"
#include "fuzz/fuzzers/invocation.h"

typedef struct Replayer Replayer;

typedef enum {
    REPLAY_RUNNING,
    REPLAY_ENDED,
    REPLAY_TIMED_OUT
} ReplayEnd;

/* Takes over `invocation`. */
Replayer *replayer_new(Invocation *invocation, const char *scratch, double limit_s, GError **error);
void replayer_free(Replayer *replayer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replayer, replayer_free)

/* Begin an input, then poll until `end` is no longer REPLAY_RUNNING. Neither of these waits. */
bool replayer_begin(Replayer *replayer, const GString *input, GError **error);
bool replayer_poll(Replayer *replayer, ReplayEnd *end, GError **error);
/* Begins an input and waits for its end. */
bool replayer_run(Replayer *replayer, const GString *input, ReplayEnd *end, GError **error);

/* The probes that the last input reached. */
const CoverageMap *replayer_coverage(Replayer *replayer);
