/* Decides which places steer the fuzzer, interval by interval: SASTFuzz's dynamic place
 * scheduling (section 3.2, Algorithms 1 to 3). Needs only libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    PLACE_ACTIVE,
    PLACE_PAUSED,
    PLACE_FINISHED
} PlaceState;

/* From one deviation block to a place. */
typedef struct {
    uint32_t deviation; /* the block's position among the deviation blocks */
    uint32_t distance;
} Distance;

/* A new one has its score and distances, `next_skips` 1, and zeroes elsewhere. */
typedef struct {
    double score;
    PlaceState state;
    uint64_t hits;          /* inputs that reached it since it was last started */
    uint64_t interval_hits; /* those of the interval that has just ended */
    uint32_t skips;         /* the paper's ivalSkips: intervals left in this pause */
    uint32_t next_skips;    /* the paper's ivalSkipsPrev: how many the next pause lasts */

    /* Only the deviation blocks that can reach the place are listed. */
    const Distance *distances;
    size_t n_distances;
} ScheduledPlace;

/* Ends an interval: runs Algorithm 1, and then the reactivation of section 3.2.4. Returns whether
 * Algorithm 1 changed a state. */
bool schedule_update(ScheduledPlace *places, size_t count, uint64_t interval_inputs);

/* That reactivation by itself: finished places with a high score start again. */
void schedule_restart_finished(ScheduledPlace *places, size_t count);

/* While no place is active, the fuzzer explores (section 3.2.4). */
bool schedule_any_active(const ScheduledPlace *places, size_t count);

/* Fills the paper's look-up table: for each deviation block, the harmonic mean distance to the
 * active places, or -1 when it leads to none. */
void schedule_mean_distances(const ScheduledPlace *places, size_t count, double *table,
                             size_t deviations);

/* The length of an interval that begins when the campaign has this age. */
double schedule_interval_s(double first_s, double age_s);
