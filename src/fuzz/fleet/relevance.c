#include "fuzz/fleet/relevance.h"

#include "fuzz/fleet/following.h"

void relevance_note_bearing(CallTarget *target, Bearing bearing)
{
    target->is_followed = true;
    target->bearing = bearing;
    if (bearing.reach == CHANGE_REACHED || target->figures.reach < CHANGE_BUILT_IN)
        target->figures.reach = bearing.reach;
}

static void note_built_in(CallTarget *target)
{
    if (target->is_followed && target->figures.reach != CHANGE_REACHED)
        target->figures.reach = CHANGE_BUILT_IN;
}

/* A target without lines does not tell what it was built from. */
static void note_own_files(CallTarget *target, const Fleet *fleet, bool *is_claimed)
{
    g_autofree char *folder = fleet_target_folder(fleet, target->name);
    g_autoptr(Sightings) sightings = following_load(fleet, folder);

    for (guint i = 0; i < fleet->focus->spots->len; i++) {
        if (sightings->facts[i] & SPOT_BUILT_IN)
            is_claimed[i] = true;
        if ((sightings->facts[i] & SPOT_BUILT_IN) ||
            (sightings->obstacle && focus_spot(fleet->focus, i)->kind == SPOT_TOP_LEVEL))
            note_built_in(target);
    }
}

void relevance_note_top_level(FleetState *state, const Fleet *fleet)
{
    const GPtrArray *targets = state->call.targets;
    for (guint i = 0; i < targets->len; i++)
        if (call_target_awaits_following(targets->pdata[i]))
            return;

    g_autofree bool *is_claimed = g_new0(bool, fleet->focus->spots->len + 1);
    for (guint i = 0; i < targets->len; i++)
        if (((CallTarget *)targets->pdata[i])->is_followed)
            note_own_files(targets->pdata[i], fleet, is_claimed);

    for (guint i = 0; i < fleet->focus->spots->len; i++) {
        const Spot *spot = focus_spot(fleet->focus, i);
        bool may_be_anywhere = spot->kind == SPOT_TOP_LEVEL && !is_claimed[i] && !spot->is_in_unit;

        for (guint j = 0; may_be_anywhere && j < targets->len; j++)
            note_built_in(targets->pdata[j]);
    }
}

static bool any_reaches(const FleetState *state)
{
    for (guint i = 0; i < state->call.targets->len; i++) {
        const CallTarget *target = state->call.targets->pdata[i];
        if (target->figures.reach == CHANGE_REACHED && target->state == TARGET_READY)
            return true;
    }
    return false;
}

/* While no target runs a line in focus, those that enter its function come first. */
Relevance relevance_of(const FleetState *state, const CallTarget *target)
{
    if (target->figures.reach == CHANGE_UNKNOWN)
        return RELEVANCE_UNKNOWN;
    if (target->figures.reach != CHANGE_MISSED || (target->bearing.is_near && !any_reaches(state)))
        return RELEVANCE_HIGH;
    return RELEVANCE_LOW;
}
