/* Shares one CPU budget among targets, a turn at a time, for a live fleet and for its replay. */
#pragma once

#include "stopping/forecast/forecast.h"

#define POLICY_WORDS "forecast equal"

typedef enum {
    POLICY_FORECAST,
    POLICY_EQUAL,
    N_POLICIES
} Policy;

extern const char *const policy_names[N_POLICIES];

/* How much a target has to do with the change that is fuzzed. */
typedef enum {
    RELEVANCE_HIGH,    /* it reaches the change, or no change is fuzzed */
    RELEVANCE_UNKNOWN, /* it may reach the change, and so is sure of one turn */
    RELEVANCE_LOW      /* it does not reach the change */
} Relevance;

/* What the policy knows of one target. */
typedef struct {
    Past past;
    double spent_s; /* of this budget, turns under way included */
    Relevance relevance;
    bool runs_change; /* it is relevant for certain, so its first turn comes before any other */
    bool is_available;
    const Forecaster *forecaster; /* NULL takes the common one */
} SharingTarget;

typedef struct {
    Policy policy;
    const Forecaster *forecaster;
    double worth_s; /* 0 spends the whole budget */
} Sharing;

/* Why a target gets a turn. */
typedef enum {
    TURN_FIRST,       /* it has had none yet */
    TURN_BELOW_FLOOR, /* it has had much less than the others */
    TURN_CHEAPEST,    /* its next bug is expected to cost the least */
    TURN_EQUAL,       /* under POLICY_EQUAL, it has had the least */
    N_TURN_REASONS
} TurnReason;

/* The index of the target whose turn is next; -1 when none is available and worth it. */
gssize sharing_choose(const Sharing *sharing, const SharingTarget *targets, size_t count,
                      TurnReason *reason);
bool sharing_is_worth_it(const Sharing *sharing, const SharingTarget *target);
/* Turns grow with the time spent, since the forecast changes ever more slowly. */
double sharing_turn_s(const SharingTarget *target, double shortest_s);
