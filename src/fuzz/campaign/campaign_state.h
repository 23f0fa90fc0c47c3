/* The state of one instance of a campaign, and what several phases do to it, whether the instance
 * leads or follows. */
#pragma once

#include "fuzz/bugs/backlog.h"
#include "fuzz/campaign/sampler.h"
#include "fuzz/campaign/team.h"
#include "fuzz/engine/engine.h"

/* In the order in which an instance goes through them. */
typedef enum {
    PHASE_JOINING,
    PHASE_RECOVERING, /* after killed runs */
    PHASE_FUZZING,
    PHASE_STOPPING,
    PHASE_COUNTING, /* what the last inputs reached */
    PHASE_RERUNNING,
    PHASE_LEAVING,
    PHASE_ENDED
} Phase;

typedef struct Campaign {
    const RunOptions *options;
    GPtrArray *warnings;
    Criterion criterion;
    Engine *engine;
    Director *director; /* NULL without targets */
    Team *team;
    char *instance;
    GPtrArray *killed_runs; /* the .run files of the instances to recover */
    GHashTable *known;      /* the ids of the bugs that are not new */
    Counts *counts;
    Backlog *backlog;
    Sampler *sampler; /* only the leader has one */

    Phase phase;
    RunClock clock;
    double now_s, phase_start_s;
    double next_check_s;    /* of the fuzzer */
    double next_save_s;     /* of a leader's status, or a follower's counts */
    double next_learning_s; /* of code that the target has loaded since */
    bool is_busy;           /* wants the next step soon */
    bool has_begun;         /* an input has run */
    bool awaits_counts;     /* for the sample that is due */
    bool lacks_functions;
    size_t noted_probes;      /* how many the run had when its binaries were listed */
    size_t fuzzers_seen;      /* by the engine, at the last look at the backlog */
    size_t earlier_artifacts; /* of the runs that held this slot in the team before */

    EndReason reason;
    bool is_over; /* the reason holds for all instances */
    bool is_interrupted, others_go_on;
    GError *error;
    Status *result;
} Campaign;

void campaign_enter_phase(Campaign *campaign, Phase phase);
bool campaign_phase_is_younger_than(const Campaign *campaign, double limit_s);
bool campaign_is_leader(const Campaign *campaign);
double campaign_age_s(const Campaign *campaign);
/* The counts of this run alone. */
const CoverageMap *campaign_run_counts(const Campaign *campaign);
/* Asks for the counts once, and is false until they have come. A sample must wait for them, or it
 * would miss what the inputs before it reached. */
bool campaign_counts_are_in(Campaign *campaign);
/* Switches to edges when functions turn out not to be measurable. */
bool campaign_check_functions(Campaign *campaign, GError **error);
bool campaign_note_binaries(Campaign *campaign, GError **error);
/* Reads the tables of artifacts anew. */
bool campaign_open_backlog(Campaign *campaign, GError **error);
void campaign_gather_artifacts(Campaign *campaign);
/* Starts the next rerun if none is under way. Sets `has_more` while a rerun runs or waits. */
bool campaign_work_on_backlog(Campaign *campaign, bool *has_more, GError **error);
bool campaign_end_directing_interval(Campaign *campaign, GError **error);
