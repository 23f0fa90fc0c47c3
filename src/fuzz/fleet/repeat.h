/* Runs a stored bug on any build. */
#pragma once

#include "fuzz/fleet/stored_bug.h"

typedef struct {
    char *report;     /* symbolized; NULL when every input ran clean */
    Testcase *crash;  /* of that report */
    char *input;      /* the path of the one that crashed */
    bool is_same_bug; /* as far as the reports tell */
} Repetition;

void repetition_clear(Repetition *repetition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repetition, repetition_clear)

/* Fails, with the cause, when the runs cannot tell whether this binary has the bug. */
bool repeat_bug(const StoredBug *bug, const char *binary, Repetition *repetition,
                GPtrArray *warnings, GError **error);
