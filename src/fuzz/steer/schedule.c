#include "fuzz/steer/schedule.h"

#include <math.h>
#include <stdlib.h>

#define REACTIVATION_SCORE 0.5
#define ROUNDING_MARGIN 1e-9
#define NO_DISTANCE (-1)
#define GROWTH_S 150
#define GROWTH_AGE_S 3600

static void activate(ScheduledTarget *target)
{
    target->state = TARGET_ACTIVE;
    target->skips = 0;
    target->next_skips = 1;
}

static double sum_unfinished_scores(const ScheduledTarget *targets, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (targets[i].state != TARGET_FINISHED)
            sum += targets[i].score;
    return sum;
}

/* SASTFuzz, Algorithm 2 (calcReqTargetBBInputHits): a target is due the share of an interval's
 * inputs that its score has among the unfinished targets. Unlike the paper, we lower the result by
 * a small margin, since `unfinished_score` is a running sum with rounding errors. */
static double required_hits(double score, double unfinished_score, uint64_t interval_inputs)
{
    if (!(score > 0))
        return 0;

    return (double)interval_inputs * score / unfinished_score * (1 - ROUNDING_MARGIN);
}

/* Algorithm 1, part 2, for a target that no input reached. It is paused and active by turns, and
 * each pause lasts one interval longer than the one before. */
static void back_off(ScheduledTarget *target)
{
    if (target->skips == 0) {
        target->state = TARGET_PAUSED;
        target->skips = target->next_skips;
        target->next_skips++;
        return;
    }

    target->skips--;
    if (target->skips == 0)
        target->state = TARGET_ACTIVE;
}

/* SASTFuzz, Algorithm 1 (dynamic target scheduling). Returns whether a state changed. */
static bool schedule_targets(ScheduledTarget *targets, size_t count, uint64_t interval_inputs)
{
    double unfinished_score = sum_unfinished_scores(targets, count);
    bool changed = false;

    for (size_t i = 0; i < count; i++) {
        ScheduledTarget *target = &targets[i];
        TargetState before = target->state;
        if (before == TARGET_FINISHED)
            continue;

        target->hits += target->interval_hits;
        double required = required_hits(target->score, unfinished_score, interval_inputs);
        if ((double)target->hits >= required) {
            target->state = TARGET_FINISHED;
            unfinished_score -= target->score;
        } else if (target->interval_hits > 0) {
            activate(target);
        } else {
            back_off(target);
        }

        if (target->state != before)
            changed = true;
    }
    return changed;
}

static bool all_finished(const ScheduledTarget *targets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (targets[i].state != TARGET_FINISHED)
            return false;
    return true;
}

/* SASTFuzz, section 3.2.4. The paper does not reset the hits; we do, or the targets would soon be
 * finished again by their old hits alone. */
static void reactivate_high_scores(ScheduledTarget *targets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (targets[i].score >= REACTIVATION_SCORE) {
            activate(&targets[i]);
            targets[i].hits = 0;
        }
    }
}

bool schedule_update(ScheduledTarget *targets, size_t count, uint64_t interval_inputs)
{
    /* A departure from the paper, where an interval without inputs would finish every target. */
    if (interval_inputs == 0)
        return false;

    bool changed = schedule_targets(targets, count, interval_inputs);
    if (changed && all_finished(targets, count))
        reactivate_high_scores(targets, count);
    return changed;
}

bool schedule_any_active(const ScheduledTarget *targets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (targets[i].state == TARGET_ACTIVE)
            return true;
    return false;
}

static void add_reciprocal_distances(const ScheduledTarget *target, double *sums, uint32_t *terms)
{
    for (size_t i = 0; i < target->n_distances; i++) {
        Distance path = target->distances[i];
        if (path.distance > 0) {
            sums[path.deviation] += 1.0 / path.distance;
            terms[path.deviation]++;
        }
    }
}

/* SASTFuzz, Algorithm 3 (calcTargetBBsDistance). The paper takes one deviation block at a time. We
 * take all at once, since distances are stored by target, and `table` holds the sums meanwhile. */
void schedule_mean_distances(const ScheduledTarget *targets, size_t count, double *table,
                             size_t deviations)
{
    uint32_t *terms = calloc(deviations + 1, sizeof *terms);
    if (!terms)
        abort();
    for (size_t i = 0; i < deviations; i++)
        table[i] = 0;

    for (size_t i = 0; i < count; i++)
        if (targets[i].state == TARGET_ACTIVE)
            add_reciprocal_distances(&targets[i], table, terms);

    for (size_t i = 0; i < deviations; i++)
        table[i] = terms[i] ? terms[i] / table[i] : NO_DISTANCE;
    free(terms);
}

/* SASTFuzz, section 3.2.3, says only that intervals grow "logarithmically". The formula and its
 * constants are from its authors' code. */
double schedule_interval_s(double first_s, double age_s)
{
    return first_s + floor(GROWTH_S * log2(1 + age_s / GROWTH_AGE_S));
}
