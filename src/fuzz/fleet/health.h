/* Decides after each turn whether a target can be fuzzed further, or is blocked by a shallow bug,
 * or has failed. These are pure functions. */
#pragma once

#include "fuzz/fleet/state.h"

/* So many crashes in a turn are enough to judge by. */
#define HEALTH_STUCK_CRASHES 5

/* What a fuzzer has done in one turn. */
typedef struct {
    double fuzzer_cpu_s, inputs, crashes;
    double reloaded_inputs; /* of `inputs`: its corpus, run again after each crash */
    double edges;
    size_t corpus_inputs, cut_inputs; /* that the target has stored now */
    bool is_partial;                  /* it has started from a part of the corpus */
    bool is_varied;                   /* it did so by choice */
    bool is_steered;                  /* that part was chosen by the focus */
    bool has_loaded;    /* it has got past its corpus, in this turn or an earlier one */
    bool has_artifacts; /* the same */
    bool has_crashed;   /* the target's present build has, at any time */
    char *end_reason;   /* NULL unless it has ended by itself */
} TurnReport;

void turn_report_clear(TurnReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TurnReport, turn_report_clear)

/* Notes that this many of its stored inputs are to be run, by at most `workers` at a time. */
void health_note_prepared(CallTarget *target, size_t unchecked, size_t workers);
void health_note_shard(CallTarget *target, size_t shard);
/* `new_bugs` are those of the turn that the fleet did not have. */
void health_note_turn(CallTarget *target, const TurnReport *report, size_t new_bugs);

/* Its state in a result. */
TargetState health_final_state(const CallTarget *target, bool is_worth_it);
