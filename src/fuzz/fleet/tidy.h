/* Looks after a target's corpus while no fuzzer runs on it: sets slow inputs aside, prunes it, and
 * takes in what others offer. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/job.h"

/* Changes the target's entries in `state`, which is the caller's own copy. */
bool tidy_corpus(Checker *checker, FleetState *state, const Job *job, GPtrArray *warnings,
                 GError **error);
/* Copies those changes into the state that is shared. */
void tidy_copy_outcome(const FleetState *from, FleetState *to, const char *name);
