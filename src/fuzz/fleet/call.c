#include "fuzz/fleet/call.h"

#include "base/text.h"
#include "fuzz/fleet/bugs.h"
#include "fuzz/fleet/history.h"

#include <string.h>

/* Tasks share a budget only if they agree on all of this. */
static char *identity_of(const Fleet *fleet)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%g %g %d %s", fleet->budget_s, fleet->sharing.worth_s,
                    fleet->sharing.policy, fleet->diff ? fleet->diff : "");
    for (guint i = 0; i < fleet->harnesses->len; i++)
        g_string_append_printf(text, "/%s", fleet_harness(fleet, i)->name);

    return text_digest(text->str, text->len);
}

json_t *call_history(const json_t *state, const char *name)
{
    return json_at(json_object_get(json_at(state, "targets"), name), "history");
}

/* Returns the "targets" of a new call. One that the fleet never had gets an empty history. */
static json_t *begin_targets(json_t *state, const Fleet *fleet)
{
    json_t *targets = json_object();

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const Harness *harness = fleet_harness(fleet, i);
        if (!json_is_array(call_history(state, harness->name)))
            json_object_set_new(json_at(state, "targets"), harness->name,
                                json_pack("{s[]}", "history"));

        HistorySample before = history_last(call_history(state, harness->name));
        const char *fuzzer = harness->kind ? harness->kind->name : "";
        json_t *target = json_pack("{ss ss}", "state", "new", "fuzzer", fuzzer);
        json_object_set_new(target, "age_before_s", json_real(before.age_s));
        json_object_set_new(target, "bugs_before", json_real(before.bugs));
        json_object_set_new(target, "by_ground_s", json_object());
        json_object_set_new(targets, harness->name, target);
    }
    return targets;
}

static void begin_call(json_t *state, const Fleet *fleet, const char *identity)
{
    bool follows_diff = json_is_string(json_at(state, "call.diff"));
    bool has_finished = json_is_true(json_at(state, "call.finished"));
    bugs_begin_call(state, has_finished && !follows_diff);

    json_t *call = json_object();
    json_object_set_new(call, "identity", json_string(identity));
    json_object_set_new(call, "name", json_from_text(fleet->call ? fleet->call : ""));
    json_object_set_new(call, "diff", fleet->diff ? json_from_text(fleet->diff) : json_null());
    json_object_set_new(call, "follows_diff", json_boolean(follows_diff));
    json_object_set_new(call, "budget_s", json_real(fleet->budget_s));
    json_object_set_new(call, "policy", json_string(policy_names[fleet->sharing.policy]));
    json_object_set_new(call, "targets", begin_targets(state, fleet));
    json_object_set_new(call, "jobs", json_object());
    json_object_set_new(call, "warnings", json_array());
    json_object_set_new(state, "call", call);
}

bool call_join(json_t *state, const Fleet *fleet, bool has_others)
{
    g_autofree char *identity = identity_of(fleet);
    bool is_alike = g_str_equal(json_text_at(state, "call.identity"), identity);
    if (has_others)
        return is_alike;

    /* A task that starts after all others have left is of their call only if it names it. */
    bool has_its_name = g_strcmp0(json_text_at(state, "call.name"), fleet->call) == 0;
    if (!is_alike || !has_its_name)
        begin_call(state, fleet, identity);
    return true;
}

void call_finish(json_t *state)
{
    json_object_set_new(json_at(state, "call"), "finished", json_true());
}

json_t *call_target(const json_t *state, const char *name)
{
    return json_object_get(json_at(state, "call.targets"), name);
}

void call_add_to(json_t *entry, const char *key, double amount)
{
    json_object_set_new(entry, key, json_real(json_number_at(entry, key) + amount));
}

double call_spent_s(const json_t *state)
{
    json_t *targets = json_at(state, "call.targets");
    double spent_s = 0;

    for (void *at = json_object_iter(targets); at; at = json_object_iter_next(targets, at))
        spent_s += json_number_at(json_object_iter_value(at), "charged_s");
    return spent_s;
}

void call_add_warnings(const json_t *state, GPtrArray *warnings)
{
    const json_t *texts = json_at(state, "call.warnings");
    for (size_t i = 0; i < json_array_size(texts); i++)
        strings_add(warnings, json_string_value(json_array_get(texts, i)));
}

void call_add_sample(json_t *state, const char *name, double cpu_s, double new_bugs, double edges)
{
    json_t *history = call_history(state, name);
    HistorySample last = history_last(history);
    HistorySample sample = {
        .age_s = last.age_s + cpu_s, .bugs = last.bugs + new_bugs, .edges = edges};

    /* A young target's forecast rests on this call's samples alone, so all of them are kept. */
    bool is_young = json_is_true(json_at(call_target(state, name), "is_young"));
    history_add(history, sample, !is_young);
}

Past call_past(const json_t *state, const char *name)
{
    const json_t *history = call_history(state, name);
    const json_t *target = call_target(state, name);

    HistorySample start = {0};
    if (json_is_true(json_at(target, "is_young"))) {
        start.age_s = json_number_at(target, "age_before_s");
        start.bugs = json_number_at(target, "bugs_before");
    }

    Trial *trial = trial_new("", "", "");
    for (size_t i = 0; i < json_array_size(history); i++) {
        HistorySample sample = history_sample(history, i);
        Tick tick = tick_at(sample.age_s - start.age_s);
        tick.bugs = sample.bugs - start.bugs;
        tick.values[MEASURE_COVERAGE] = sample.edges;
        if (tick.time_s > 0)
            g_array_append_val(trial->samples, tick);
    }

    Past past = past_at(trial, G_MAXDOUBLE);
    trial_free(trial);
    return past;
}
