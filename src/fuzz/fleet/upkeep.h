/* Decides when looking after a target pays, and how its turns start. These are pure functions. */
#pragma once

#include "fuzz/fleet/job.h"

/* What a call may spend beyond its budget on jobs that it could leave out. */
double upkeep_slack_s(const Fleet *fleet);

/* The job that should come before the target's next turn, or one of JOB_NONE.  No worker may be
 * on the target. `room_s` is the time that may still be spent. */
Job upkeep_before_turn(const FleetState *state, const Fleet *fleet, const Target *target,
                       double room_s);
/* The same once the budget is spent. */
Job upkeep_after_turns(const FleetState *state, const Target *target, double room_s);
/* The job that runs one of its cut inputs to its end, if that is due. Others may fuzz meanwhile. */
Job upkeep_finishing(const FleetState *state, const Target *target, double room_s);
void upkeep_note_time(CorpusFacts *facts, JobKind kind, double charged_s);
/* What pruning the target at the end would cost, if that is due; else 0. */
double upkeep_pruning_s(const FleetState *state, const Target *target);

/* The time that the target's fuzzer takes to start. */
double upkeep_start_s(const FleetState *state, const Target *target);
/* Sets how a turn starts, given its length. A steered one may get shorter. */
void upkeep_style_turn(const FleetState *state, const Fleet *fleet, Job *turn);
