#include "schedule/schedule.h"

#include <math.h>
#include <stdlib.h>

#define REACTIVATION_SCORE 0.5
/* The paper says only "logarithmically"; these are its authors' constants. */
#define GROWTH_S 150
#define GROWTH_AGE_S 3600

static void activate(ScheduledTarget *target)
{
    target->state = TARGET_ACTIVE;
    target->skips = 0;
    target->skips_before = 1;
}

static void update_target(ScheduledTarget *target, double required_hits)
{
    if ((double)target->hits >= required_hits) {
        target->state = TARGET_FINISHED;
    } else if (target->interval_hits > 0) {
        activate(target);
    } else if (target->skips == 0) {
        target->state = TARGET_PAUSED;
        target->skips = target->skips_before++;
    } else if (--target->skips == 0) {
        target->state = TARGET_ACTIVE;
    }
}

bool schedule_update(ScheduledTarget *targets, size_t count, uint64_t interval_inputs)
{
    double open_score = 0;
    for (size_t i = 0; i < count; i++)
        open_score += targets[i].state == TARGET_FINISHED ? 0 : targets[i].score;
    bool changed = false, all_finished = true;
    /* Without inputs every threshold would be 0. */
    for (ScheduledTarget *target = targets; interval_inputs && target < targets + count; target++) {
        TargetState before = target->state;
        if (before == TARGET_FINISHED)
            continue;
        target->hits += target->interval_hits;
        /* The margin is for rounding in the running sum. */
        update_target(target, target->score > 0 ? (double)interval_inputs * target->score /
                                                      open_score * (1 - 1e-9)
                                                : 0);
        open_score -= target->state == TARGET_FINISHED ? target->score : 0;
        changed |= target->state != before;
        all_finished &= target->state == TARGET_FINISHED;
    }
    for (size_t i = 0; changed && all_finished && i < count; i++)
        if (targets[i].score >= REACTIVATION_SCORE) {
            activate(&targets[i]);
            targets[i].hits = 0;
        }
    return changed;
}

bool schedule_any_active(const ScheduledTarget *targets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (targets[i].state == TARGET_ACTIVE)
            return true;
    return false;
}

void schedule_fill_table(const ScheduledTarget *targets, size_t count, double *table,
                         size_t deviations)
{
    uint32_t *reached = calloc(deviations + 1, sizeof *reached);
    if (!reached)
        abort();
    for (size_t i = 0; i < deviations; i++)
        table[i] = 0;
    for (const ScheduledTarget *target = targets; target < targets + count; target++)
        for (size_t i = 0; target->state == TARGET_ACTIVE && i < target->n_distances; i++) {
            Distance to = target->distances[i];
            table[to.deviation] += to.distance ? 1.0 / to.distance : 0;
            reached[to.deviation] += to.distance > 0;
        }
    for (size_t i = 0; i < deviations; i++)
        table[i] = reached[i] ? reached[i] / table[i] : -1;
    free(reached);
}

double schedule_interval_s(double first_s, double age_s)
{
    return first_s + floor(GROWTH_S * log2(1 + age_s / GROWTH_AGE_S));
}
