/* A greedy policy with a floor: each turn goes to the target whose next bug is expected to be the
 * cheapest, unless another has had no turn yet or has fallen far behind. */
#include "stopping/forecast/sharing.h"

#include <math.h>

/* Each relevant target gets this much of their mean time so far, so that the floor holds whenever
 * the budget ends. Without it fewer programs show any bug, since a target's first bug is the
 * hardest to foresee. */
#define FLOOR_SHARE 0.4
/* The most that goes to the others while a target that reaches the change can use it. */
#define OTHERS_SHARE 0.2
/* A turn's length, as a share of the time that the target has had. */
#define TURN_SHARE 0.1

const char *const policy_names[N_POLICIES] = {"forecast", "equal"};

/* Sums over the available targets. The relevant ones are those of RELEVANCE_HIGH. */
typedef struct {
    double spent_s, relevant_spent_s;
    size_t relevant_count;
    bool has_relevant_candidate;
} Totals;

/* The most urgent comes first. */
typedef enum {
    TIER_FIRST_TURN_AT_CHANGE,
    TIER_FIRST_TURN_RELEVANT,
    TIER_FIRST_TURN_UNKNOWN,
    TIER_BELOW_FLOOR,
    TIER_NORMAL,
    TIER_OVER_QUOTA
} Tier;

/* The lower tier wins, and within it the lower key. */
typedef struct {
    Tier tier;
    double key_s;
    TurnReason reason;
} Priority;

static const Forecaster *forecaster_of(const Sharing *sharing, const SharingTarget *target)
{
    return target->forecaster ? target->forecaster : sharing->forecaster;
}

bool sharing_is_worth_it(const Sharing *sharing, const SharingTarget *target)
{
    if (sharing->worth_s == 0 || target->spent_s == 0)
        return true;
    return !forecast_says_stop(forecaster_of(sharing, target), &target->past, sharing->worth_s);
}

static bool is_candidate(const Sharing *sharing, const SharingTarget *target)
{
    return target->is_available && sharing_is_worth_it(sharing, target);
}

static Totals add_up(const Sharing *sharing, const SharingTarget *targets, size_t count)
{
    Totals totals = {0};

    for (size_t i = 0; i < count; i++) {
        const SharingTarget *target = &targets[i];
        if (!target->is_available)
            continue;

        totals.spent_s += target->spent_s;
        if (target->relevance != RELEVANCE_HIGH)
            continue;

        totals.relevant_count++;
        totals.relevant_spent_s += target->spent_s;
        if (is_candidate(sharing, target))
            totals.has_relevant_candidate = true;
    }
    return totals;
}

static bool others_are_over_quota(const Totals *totals)
{
    double others_spent_s = totals->spent_s - totals->relevant_spent_s;
    return totals->has_relevant_candidate && others_spent_s >= OTHERS_SHARE * totals->spent_s;
}

static double floor_s(const Totals *totals)
{
    return FLOOR_SHARE * totals->relevant_spent_s / (double)totals->relevant_count;
}

static Priority priority_of(const Sharing *sharing, const SharingTarget *target,
                            const Totals *totals)
{
    bool is_relevant = target->relevance == RELEVANCE_HIGH;
    double next_bug_s = 0;
    if (target->past.age_s > 0)
        next_bug_s = forecast_next_bug_s(forecaster_of(sharing, target), &target->past);

    if (target->spent_s == 0 && target->relevance != RELEVANCE_LOW) {
        Tier tier = is_relevant ? TIER_FIRST_TURN_RELEVANT : TIER_FIRST_TURN_UNKNOWN;
        if (target->runs_change)
            tier = TIER_FIRST_TURN_AT_CHANGE;
        return (Priority){.tier = tier, .key_s = next_bug_s, .reason = TURN_FIRST};
    }

    Tier tier = TIER_NORMAL;
    if (!is_relevant && others_are_over_quota(totals))
        tier = TIER_OVER_QUOTA;

    if (sharing->policy == POLICY_EQUAL)
        return (Priority){.tier = tier, .key_s = target->spent_s, .reason = TURN_EQUAL};
    if (is_relevant && target->spent_s < floor_s(totals))
        return (Priority){
            .tier = TIER_BELOW_FLOOR, .key_s = target->spent_s, .reason = TURN_BELOW_FLOOR};
    return (Priority){.tier = tier, .key_s = next_bug_s, .reason = TURN_CHEAPEST};
}

static bool comes_before(Priority one, Priority other)
{
    if (one.tier != other.tier)
        return one.tier < other.tier;
    return one.key_s < other.key_s;
}

gssize sharing_choose(const Sharing *sharing, const SharingTarget *targets, size_t count,
                      TurnReason *reason)
{
    Totals totals = add_up(sharing, targets, count);
    gssize chosen = -1;
    Priority best = {0};

    for (size_t i = 0; i < count; i++) {
        if (!is_candidate(sharing, &targets[i]))
            continue;

        Priority priority = priority_of(sharing, &targets[i], &totals);
        if (chosen < 0 || comes_before(priority, best)) {
            best = priority;
            chosen = (gssize)i;
        }
    }

    *reason = best.reason;
    return chosen;
}

double sharing_turn_s(const SharingTarget *target, double shortest_s)
{
    return MAX(shortest_s, TURN_SHARE * target->spent_s);
}
