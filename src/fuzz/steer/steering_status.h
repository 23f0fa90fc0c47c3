/* How the places of a directed campaign stand. */
#pragma once

#include "base/error.h"
#include "fuzz/steer/schedule.h"

/* By PlaceState. Ends in NULL. */
extern const char *const place_state_names[];

typedef struct {
    char *file, *function;
    size_t line;
    double score;
    PlaceState state;
    size_t hits, interval_hits;
} PlaceFigures;

PlaceFigures *place_figures_new(void);

/* An undirected campaign has no mode and no places, and its turns are NaN. */
typedef struct {
    char *mode;
    GPtrArray *places;
    double steered_turns, far_turns;
} SteeringStatus;

void steering_status_init(SteeringStatus *status);
void steering_status_clear(SteeringStatus *status);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SteeringStatus, steering_status_clear)
