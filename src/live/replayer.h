/* Runs a target on saved inputs, each in a process of its own with a time limit. */
#pragma once

#include "live/probe_map.h"

typedef struct Replayer Replayer;

typedef enum {
    REPLAY_CLEAN,
    REPLAY_FAILED,
    REPLAY_TIMED_OUT
} ReplayEnd;

typedef struct {
    const char *const
        *command;       /* @@ stands for the input; without it the input is on standard input */
    const char *folder; /* to run in; NULL for ours */
    const char *scratch;
    double limit_s;
    bool detect_leaks;
} ReplayOptions;

Replayer *replayer_new(const ReplayOptions *options, GError **error);
void replayer_free(Replayer *replayer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replayer, replayer_free)

bool replayer_run(Replayer *replayer, const GString *input, ReplayEnd *end, GError **error);
/* Of the last run: the probes it reached, and its standard error, not symbolized. */
const Census *replayer_census(Replayer *replayer);
const char *replayer_log_path(const Replayer *replayer);
