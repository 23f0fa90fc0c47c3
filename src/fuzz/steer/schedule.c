#include "fuzz/steer/schedule.h"

#include <math.h>
#include <stdlib.h>

#define REACTIVATION_SCORE 0.5
#define ROUNDING_MARGIN 1e-9
#define NO_DISTANCE (-1)
#define GROWTH_S 150
#define GROWTH_AGE_S 3600

static void activate(ScheduledPlace *place)
{
    place->state = PLACE_ACTIVE;
    place->skips = 0;
    place->next_skips = 1;
}

static double sum_unfinished_scores(const ScheduledPlace *places, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (places[i].state != PLACE_FINISHED)
            sum += places[i].score;
    return sum;
}

/* SASTFuzz, Algorithm 2 (calcReqPlaceBBInputHits): a place is due the share of an interval's
 * inputs that its score has among the unfinished places. Unlike the paper, we lower the result by
 * a small margin, since `unfinished_score` is a running sum with rounding errors. */
static double required_hits(double score, double unfinished_score, uint64_t interval_inputs)
{
    if (!(score > 0))
        return 0;

    return (double)interval_inputs * score / unfinished_score * (1 - ROUNDING_MARGIN);
}

/* Algorithm 1, part 2, for a place that no input reached. It is paused and active by turns, and
 * each pause lasts one interval longer than the one before. */
static void back_off(ScheduledPlace *place)
{
    if (place->skips == 0) {
        place->state = PLACE_PAUSED;
        place->skips = place->next_skips;
        place->next_skips++;
        return;
    }

    place->skips--;
    if (place->skips == 0)
        place->state = PLACE_ACTIVE;
}

/* SASTFuzz, Algorithm 1 (dynamic place scheduling). Returns whether a state changed. */
static bool schedule_places(ScheduledPlace *places, size_t count, uint64_t interval_inputs)
{
    double unfinished_score = sum_unfinished_scores(places, count);
    bool changed = false;

    for (size_t i = 0; i < count; i++) {
        ScheduledPlace *place = &places[i];
        PlaceState before = place->state;
        if (before == PLACE_FINISHED)
            continue;

        place->hits += place->interval_hits;
        double required = required_hits(place->score, unfinished_score, interval_inputs);
        if ((double)place->hits >= required) {
            place->state = PLACE_FINISHED;
            unfinished_score -= place->score;
        } else if (place->interval_hits > 0) {
            activate(place);
        } else {
            back_off(place);
        }

        if (place->state != before)
            changed = true;
    }
    return changed;
}

static bool all_finished(const ScheduledPlace *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (places[i].state != PLACE_FINISHED)
            return false;
    return true;
}

/* SASTFuzz, section 3.2.4. The paper does not reset the hits; we do, or the places would soon be
 * finished again by their old hits alone. */
void schedule_restart_finished(ScheduledPlace *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (places[i].state == PLACE_FINISHED && places[i].score >= REACTIVATION_SCORE) {
            activate(&places[i]);
            places[i].hits = 0;
        }
    }
}

bool schedule_update(ScheduledPlace *places, size_t count, uint64_t interval_inputs)
{
    /* A departure from the paper, where an interval without inputs would finish every place. */
    if (interval_inputs == 0)
        return false;

    bool changed = schedule_places(places, count, interval_inputs);
    if (changed && all_finished(places, count))
        schedule_restart_finished(places, count);
    return changed;
}

bool schedule_any_active(const ScheduledPlace *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (places[i].state == PLACE_ACTIVE)
            return true;
    return false;
}

static void add_reciprocal_distances(const ScheduledPlace *place, double *sums, uint32_t *terms)
{
    for (size_t i = 0; i < place->n_distances; i++) {
        Distance path = place->distances[i];
        if (path.distance > 0) {
            sums[path.deviation] += 1.0 / path.distance;
            terms[path.deviation]++;
        }
    }
}

/* SASTFuzz, Algorithm 3 (calcPlaceBBsDistance). The paper takes one deviation block at a time. We
 * take all at once, since distances are stored by place, and `table` holds the sums meanwhile. */
void schedule_mean_distances(const ScheduledPlace *places, size_t count, double *table,
                             size_t deviations)
{
    uint32_t *terms = calloc(deviations + 1, sizeof *terms);
    if (!terms)
        abort();
    for (size_t i = 0; i < deviations; i++)
        table[i] = 0;

    for (size_t i = 0; i < count; i++)
        if (places[i].state == PLACE_ACTIVE)
            add_reciprocal_distances(&places[i], table, terms);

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
