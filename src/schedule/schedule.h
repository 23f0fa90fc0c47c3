/* SASTFuzz's Algorithms 1 to 3. Needs only libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TARGET_ACTIVE,
    TARGET_PAUSED,
    TARGET_FINISHED
} TargetState;

/* From one deviation block to a target. */
typedef struct {
    uint32_t deviation, distance;
} Distance;

/* Start from zeroes, a score, and `skips_before` 1. */
typedef struct {
    double score;
    TargetState state;
    uint64_t hits;          /* inputs that reached it since it was last started */
    uint64_t interval_hits; /* in the interval that has just ended */
    uint32_t skips, skips_before;
    const Distance *distances; /* only from those that can reach it */
    size_t n_distances;
} ScheduledTarget;

/* Algorithms 1 and 2, at the end of an interval, and then the reactivation of section 3.2.4.
 * True when a state changed. */
bool schedule_update(ScheduledTarget *targets, size_t count, uint64_t interval_inputs);
/* With none, the fuzzer explores. */
bool schedule_any_active(const ScheduledTarget *targets, size_t count);
/* Algorithm 3 for every deviation block: the harmonic mean distance to the active targets, or -1.
 */
void schedule_fill_table(const ScheduledTarget *targets, size_t count, double *table,
                         size_t deviations);
double schedule_interval_s(double first_s, double age_s);
