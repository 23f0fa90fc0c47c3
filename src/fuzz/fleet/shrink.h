/* Looks for the smallest input that still gives a bug, and keeps it beside the original. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/state.h"

typedef struct {
    GString *input;   /* NULL when the bug did not repeat */
    GString *report;  /* of that input */
    Testcase *crash;  /* the same */
    bool is_smallest; /* else the time ran out */
} Shrunk;

void shrunk_clear(Shrunk *shrunk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shrunk, shrunk_clear)

/* Takes about `limit_s` of CPU time at most. Other bugs that it meets are saved like any crash. */
Shrunk shrink_testcase(Checker *checker, const Fleet *fleet, const Testcase *start, double limit_s);
/* Makes it the bug's minimized testcase. */
bool shrink_keep(FleetState *state, const Fleet *fleet, Bug *bug, const Checker *checker,
                 const Shrunk *shrunk, GError **error);
