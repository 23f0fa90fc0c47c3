/* Shares one budget among targets, a turn at a time. A live fleet and its replay both ask here. */
#pragma once

#include "forecast/forecast.h"

#define POLICY_WORDS "forecast equal"

typedef enum {
    POLICY_FORECAST,
    POLICY_EQUAL,
    N_POLICIES
} Policy;

extern const char *const policy_names[N_POLICIES];

/* When a change is fuzzed, only the targets that reach it are wanted. */
typedef enum {
    STANDING_WANTED,
    STANDING_UNKNOWN, /* gets one turn for sure */
    STANDING_ASIDE
} Standing;

typedef struct {
    Past past;
    double spent_s; /* of this budget, turns under way included */
    Standing standing;
    bool is_available;
    const Forecaster *forecaster; /* NULL takes the common one */
} Claimant;

typedef struct {
    Policy policy;
    const Forecaster *forecaster;
    double worth_s; /* 0 spends the whole budget */
} Sharing;

typedef enum {
    GROUND_FIRST_TURN,
    GROUND_FLOOR,
    GROUND_CHEAPEST,
    GROUND_EQUAL,
    N_GROUNDS
} Ground;

/* Whose turn is next, and why; -1 when none is available and worth it. */
gssize sharing_choose(const Sharing *sharing, const Claimant *claimants, size_t count,
                      Ground *ground);
bool sharing_is_worth_it(const Sharing *sharing, const Claimant *claimant);
/* Turns grow with the time spent, since the forecast changes ever more slowly. */
double sharing_turn_s(const Claimant *claimant, double shortest_s);
