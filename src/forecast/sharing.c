#include "forecast/sharing.h"

#include <math.h>

/* Of an equal share of what is spent so far, so that it holds whenever the budget ends. Without it
 * fewer programs show any bug, since a target's first bug is the hardest to foresee. */
#define FLOOR_SHARE 0.4
/* The most that goes to the others while a target that reaches the change can use it. */
#define ASIDE_SHARE 0.2
#define TURN_SHARE 0.1

const char *const policy_names[N_POLICIES] = {"forecast", "equal"};

typedef struct {
    double spent_s, wanted_spent_s;
    size_t wanted; /* that are available */
    bool has_wanted_candidate;
} Totals;

static const Forecaster *forecaster_of(const Sharing *s, const Claimant *claimant)
{
    return claimant->forecaster ? claimant->forecaster : s->forecaster;
}

bool sharing_is_worth_it(const Sharing *s, const Claimant *claimant)
{
    return s->worth_s == 0 || claimant->spent_s == 0 ||
           !forecast_says_stop(forecaster_of(s, claimant), &claimant->past, s->worth_s);
}

static bool is_candidate(const Sharing *s, const Claimant *claimant)
{
    return claimant->is_available && sharing_is_worth_it(s, claimant);
}

static Totals add_up(const Sharing *s, const Claimant *claimants, size_t count)
{
    Totals totals = {0};

    for (const Claimant *c = claimants; c < claimants + count; c++) {
        if (!c->is_available)
            continue;
        totals.spent_s += c->spent_s;
        if (c->standing != STANDING_WANTED)
            continue;

        totals.wanted++;
        totals.wanted_spent_s += c->spent_s;
        totals.has_wanted_candidate |= is_candidate(s, c);
    }
    return totals;
}

/* The lower order wins, and within it the lower key. */
typedef struct {
    int order;
    Ground ground;
    double key;
} Bid;

static Bid bid_of(const Sharing *s, const Claimant *c, const Totals *totals)
{
    double cost_s = c->past.age_s > 0 ? forecast_next_bug_s(forecaster_of(s, c), &c->past) : 0;
    bool is_wanted = c->standing == STANDING_WANTED;
    if (c->spent_s == 0 && c->standing != STANDING_ASIDE)
        return (Bid){.order = is_wanted ? 0 : 1, .ground = GROUND_FIRST_TURN, .key = cost_s};

    bool others_had_enough =
        totals->spent_s - totals->wanted_spent_s >= ASIDE_SHARE * totals->spent_s;
    int order = !is_wanted && totals->has_wanted_candidate && others_had_enough ? 4 : 3;
    if (s->policy == POLICY_EQUAL)
        return (Bid){.order = order, .ground = GROUND_EQUAL, .key = c->spent_s};

    if (is_wanted && c->spent_s < FLOOR_SHARE * totals->wanted_spent_s / (double)totals->wanted)
        return (Bid){.order = 2, .ground = GROUND_FLOOR, .key = c->spent_s};
    return (Bid){.order = order, .ground = GROUND_CHEAPEST, .key = cost_s};
}

gssize sharing_choose(const Sharing *s, const Claimant *claimants, size_t count, Ground *ground)
{
    Totals totals = add_up(s, claimants, count);
    gssize chosen = -1;
    Bid best = {0};

    for (size_t i = 0; i < count; i++) {
        if (!is_candidate(s, &claimants[i]))
            continue;

        Bid bid = bid_of(s, &claimants[i], &totals);
        if (chosen < 0 || bid.order < best.order ||
            (bid.order == best.order && bid.key < best.key)) {
            best = bid;
            chosen = (gssize)i;
        }
    }

    *ground = best.ground;
    return chosen;
}

double sharing_turn_s(const Claimant *claimant, double shortest_s)
{
    return MAX(shortest_s, TURN_SHARE * claimant->spent_s);
}
