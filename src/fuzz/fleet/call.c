#include "fuzz/fleet/call.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/history.h"
#include "fuzz/fleet/relevance.h"

/* Stored ages are rounded. */
#define ROUNDING_S 1e-3

/* Tasks share a budget only if they agree on all of this, the targets' builds and seeds included.
 */
static char *identity_of(const Fleet *fleet)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%g %g %d %s", fleet->budget_s, fleet->sharing.worth_s,
                    fleet->sharing.policy, fleet->diff ? fleet->diff : "");

    for (guint i = 0; i < fleet->targets->len; i++) {
        const Target *target = fleet_target(fleet, i);
        g_string_append_printf(text, "/%s", target->name);
        if (target->build.code)
            g_string_append_printf(text, " %s %s %s", target->build.code, target->build.setup,
                                   target->seeds);
    }
    for (guint i = 0; fleet->base && i < fleet->base->len; i++) {
        const Target *base = fleet->base->pdata[i];
        g_string_append_printf(text, "/base %s", base->build.code ? base->build.code : "");
    }
    /* The project's ranking moves with the bugs that an earlier task of this call has reported. */
    if (fleet->has_default_focus) {
        g_string_append(text, "/ranked");
    } else if (fleet->focus) {
        g_autofree char *digest = focus_digest(fleet->focus);
        g_string_append_printf(text, "/focus %s", digest);
    }
    for (guint i = 0; fleet->offers && i < fleet->offers->len; i++)
        g_string_append_printf(text, "/offer %s", ((Offer *)fleet->offers->pdata[i])->origin);
    for (const char *const *frame = fleet->bug_rule.skipped; frame && *frame; frame++)
        g_string_append_printf(text, "/without %s", *frame);
    return text_digest(text->str, text->len);
}

static void begin_target(FleetState *state, const Target *target)
{
    KeptTarget *kept = kept_target(state, target->name);
    if (!kept) {
        kept = kept_target_new();
        text_set(&kept->name, target->name);
        g_ptr_array_add(state->targets, kept);
    }
    text_set(&kept->path, target->path);

    CallTarget *entry = call_target_new();
    Tick before = history_last(kept->history);
    text_set(&entry->name, target->name);
    text_set(&entry->fuzzer, target->kind ? target->kind->name : "");
    entry->age_before_s = before.time_s;
    entry->bugs_before = before.bugs;
    g_ptr_array_add(state->call.targets, entry);
}

static bool has_open_bug(const FleetState *state, const char *name)
{
    for (guint i = 0; i < state->store->bugs->len; i++) {
        const Bug *bug = state->store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            if (!testcase->is_clean && !bug->is_ignored && g_str_equal(testcase->target, name))
                return true;
        }
    }
    return false;
}

/* A call may name only some of the targets, so the others count as gone only if their files are. */
static void warn_of_gone_targets(FleetState *state, const Call *last)
{
    g_autoptr(GHashTable) were_there = string_map_new(NULL);
    for (guint i = 0; i < last->targets->len; i++) {
        const CallTarget *target = last->targets->pdata[i];
        g_hash_table_add(were_there, g_strdup(target->name));
    }

    for (guint i = 0; i < state->targets->len; i++) {
        const KeptTarget *target = state->targets->pdata[i];
        if (call_target(state, target->name) || file_written_ns(target->path) >= 0)
            continue;

        if (has_open_bug(state, target->name))
            warning_add(state->call.warnings, "the target %s has gone, so its bugs are unchecked",
                        target->name);
        else if (g_hash_table_contains(were_there, target->name))
            warning_add(state->call.warnings, "the target %s has gone", target->name);
    }
}

static void begin_call(FleetState *state, const Fleet *fleet, const char *identity)
{
    Call last = state->call;
    Call *call = &state->call;
    call_init(call);

    text_set(&call->identity, identity);
    text_set(&call->name, fleet->call ? fleet->call : "");
    text_set(&call->diff, fleet->diff ? fleet->diff : "");
    text_set(&call->policy, policy_names[fleet->sharing.policy]);
    text_set(&call->commit, fleet->commit ? fleet->commit : "");
    text_set(&call->last_commit, last.commit);
    call->budget_s = fleet->budget_s;
    call->follows_diff = *last.diff != '\0';
    for (guint i = 0; i < fleet->targets->len; i++)
        begin_target(state, fleet_target(fleet, i));

    life_begin_call(state->store, last.is_reported, call->follows_diff);
    warn_of_gone_targets(state, &last);
    call_clear(&last);
}

static bool has_all_targets(const FleetState *state, const Fleet *fleet)
{
    for (guint i = 0; i < fleet->targets->len; i++)
        if (!call_target(state, fleet_target(fleet, i)->name))
            return false;
    return true;
}

bool call_join(FleetState *state, const Fleet *fleet, bool has_others)
{
    g_autofree char *identity = identity_of(fleet);
    bool is_alike = g_str_equal(state->call.identity, identity) && has_all_targets(state, fleet);
    if (has_others && !is_alike)
        return false;

    /* A task that starts after all others have left is of their call only if it names it. */
    bool has_its_name = g_strcmp0(state->call.name, fleet->call) == 0;
    if (!has_others && !(is_alike && has_its_name))
        begin_call(state, fleet, identity);

    state->call.is_reported = false;
    return true;
}

double call_spent_s(const Call *call)
{
    double spent_s = 0;

    for (guint i = 0; i < call->targets->len; i++) {
        const CallTarget *target = call->targets->pdata[i];
        spent_s += target->charged_s + target->upkeep_s;
    }
    return spent_s;
}

bool call_has_fuzzed(const Call *call)
{
    for (guint i = 0; i < call->targets->len; i++) {
        const CallTarget *target = call->targets->pdata[i];
        if (target->has_fuzzed || target->state == TARGET_BLOCKED)
            return true;
    }
    return false;
}

/* The forecast for a target that has changed code rests on this call's samples alone. */
static bool is_young(const FleetState *state, const CallTarget *target)
{
    return *state->call.diff && target->figures.reach >= CHANGE_BUILT_IN;
}

static void add_sample_of_fleet(FleetState *state)
{
    double age_s = 0, edges = 0;

    for (guint i = 0; i < state->targets->len; i++) {
        Tick last = history_last(((const KeptTarget *)state->targets->pdata[i])->history);
        age_s += last.time_s;
        edges += last.values[MEASURE_COVERAGE];
    }
    history_add(state->history, history_tick(age_s, state->store->bugs->len, edges), true);
}

void call_sample_bugs(FleetState *state)
{
    if (state->history->samples->len && trial_end(state->history)->bugs != state->store->bugs->len)
        add_sample_of_fleet(state);
}

void call_add_sample(FleetState *state, const char *name, double cpu_s, size_t new_bugs,
                     double edges)
{
    Trial *history = kept_target(state, name)->history;
    Tick last = history_last(history);
    Tick tick = history_tick(last.time_s + cpu_s, last.bugs + (double)new_bugs, edges);
    history_add(history, tick, !is_young(state, call_target(state, name)));
    add_sample_of_fleet(state);

    const GPtrArray *bugs = state->store->bugs;
    for (size_t i = bugs->len - MIN(new_bugs, bugs->len); i < bugs->len; i++) {
        Bug *bug = bugs->pdata[i];
        text_set(&bug->earned_by, name);
        bug->earned_s = tick.time_s;
    }
}

/* A bug that the user ignores, or calls the same as an older one, earns its target no time. */
static void take_back_bugs(Trial *seen, const BugStore *store, const char *name, double start_s)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        if ((!bug->is_ignored && !*bug->same_as) || !g_str_equal(bug->earned_by, name) ||
            bug->earned_s <= start_s)
            continue;

        for (guint j = 0; j < seen->samples->len; j++) {
            Tick *tick = &g_array_index(seen->samples, Tick, j);
            if (start_s + tick->time_s >= bug->earned_s - ROUNDING_S)
                tick->bugs = MAX(tick->bugs - 1, 0);
        }
    }
}

static Past past_of(const FleetState *state, const CallTarget *target)
{
    const Trial *history = kept_target(state, target->name)->history;
    Trial *seen = trial_new("", "", "");

    for (guint i = 0; i < history->samples->len; i++) {
        Tick tick = *trial_sample(history, i);
        if (is_young(state, target)) {
            tick.time_s -= target->age_before_s;
            tick.bugs -= target->bugs_before;
        }
        if (tick.time_s > 0)
            g_array_append_val(seen->samples, tick);
    }

    take_back_bugs(seen, state->store, target->name,
                   is_young(state, target) ? target->age_before_s : 0);
    Past past = past_at(seen, G_MAXDOUBLE);
    trial_free(seen);
    return past;
}

SharingTarget call_sharing_target(const FleetState *state, const char *name)
{
    const CallTarget *target = call_target(state, name);

    return (SharingTarget){.past = past_of(state, target),
                           .spent_s = target->charged_s,
                           .relevance = relevance_of(state, target),
                           .runs_change = target->figures.reach == CHANGE_REACHED,
                           .is_available = target->state == TARGET_READY};
}
