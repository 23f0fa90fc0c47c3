#include "fuzz/fleet/bug_list.h"

#include "base/text.h"
#include "fuzz/bugs/known.h"

static bool is_stale(const FleetState *state, const Testcase *testcase)
{
    const KeptTarget *target = kept_target(state, testcase->target);
    return !testcase->is_clean && target && testcase->build < target->build.number;
}

/* One that still crashes on a target of this call is best, and among those one that repeats. */
static int usefulness(const FleetState *state, const Testcase *testcase)
{
    int points = testcase_usefulness(testcase);

    if (call_target(state, testcase->target))
        points += MOST_USEFULNESS + 1;
    if (!testcase->is_clean && !is_stale(state, testcase))
        points += 2 * (MOST_USEFULNESS + 1);
    if (!testcase->is_clean)
        points += 4 * (MOST_USEFULNESS + 1);
    return testcase->is_minimized ? -1 : points;
}

static const Testcase *best_example(const FleetState *state, const Bug *bug)
{
    const Testcase *best = bug->testcases->pdata[0];

    for (guint i = 1; i < bug->testcases->len; i++)
        if (usefulness(state, bug->testcases->pdata[i]) > usefulness(state, best))
            best = bug->testcases->pdata[i];
    return best;
}

/* A group is new only if all its bugs that are not fixed are, and it is fixed only if all are. */
static void add_member(Bug *group, bool *is_new, const Bug *member, GHashTable *known)
{
    if (!member->is_fixed && !life_is_new(member, known_has(known, member)))
        *is_new = false;
    if (!member->is_fixed)
        group->is_fixed = false;
    if (!member->is_fix_reported)
        group->is_fix_reported = false;
    if (member->is_seen)
        group->is_seen = true;
    group->on_base = MAX(group->on_base, member->on_base);

    g_ptr_array_extend(group->testcases, member->testcases, NULL, NULL);
    g_ptr_array_extend(group->other_ids, member->other_ids, NULL, NULL);
    if (!g_str_equal(member->id, group->id))
        g_ptr_array_add(group->other_ids, member->id);
}

static void file_bug(FleetResult *result, const FleetState *state, ListedBug *listed)
{
    if (listed->state == BUG_FIXED) {
        g_ptr_array_add(result->fixed_list, listed);
    } else if (listed->is_new || listed->state == BUG_IGNORED ||
               call_target(state, listed->example.target)) {
        g_ptr_array_add(result->bug_list, listed);
    } else {
        listed->state = BUG_UNCHECKED;
        g_ptr_array_add(result->unchecked_list, listed);
    }
}

static void list_group(FleetResult *result, const Fleet *fleet, const FleetState *state,
                       const Bug *oldest, GHashTable *known)
{
    g_autoptr(GPtrArray) testcases = g_ptr_array_new();
    g_autoptr(GPtrArray) other_ids = g_ptr_array_new();
    Bug group = *oldest;
    group.testcases = testcases;
    group.other_ids = other_ids;

    bool is_new = true;
    for (guint i = 0; i < state->store->bugs->len; i++)
        if (g_str_equal(bug_group_id(state->store->bugs->pdata[i]), oldest->id))
            add_member(&group, &is_new, state->store->bugs->pdata[i], known);
    if (group.is_fix_reported)
        return;

    ListedBug *listed = listed_bug_of(&group, best_example(state, &group), fleet->folder);
    listed->is_new = is_new && !group.is_fixed;
    listed->state = life_state(&group);
    listed->is_stale = is_stale(state, &listed->example);
    if (!listed->is_stale && is_stale(state, &listed->smallest)) {
        testcase_assign(&listed->smallest, &listed->example);
        text_set(&listed->minimized, "");
    }

    Found own = {.new_bugs = listed->is_new, .crashes = group.is_seen && !life_is_excused(&group)};
    listed->fails = verdict_failures(own, fleet->fail_on) != 0;
    result->failing.crashes += own.crashes;

    const KeptTarget *target = kept_target(state, listed->smallest.target);
    text_set(&listed->portable_command, target ? target->portable_command : "");
    file_bug(result, state, listed);
}

void bug_list_fill(FleetResult *result, const Fleet *fleet, const FleetState *state,
                   GHashTable *known)
{

    for (guint i = 0; i < state->store->bugs->len; i++) {
        const Bug *bug = state->store->bugs->pdata[i];
        if (!*bug->same_as)
            list_group(result, fleet, state, bug, known);
    }

    listed_bugs_sort(result->bug_list);
    listed_bugs_sort(result->fixed_list);
    listed_bugs_sort(result->unchecked_list);
    result->found.new_bugs = listed_bugs_count_new(result->bug_list);
}
