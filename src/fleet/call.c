#include "fleet/call.h"

#include "base/text.h"
#include "fleet/bugs.h"

#include <string.h>

/* Of older samples that are closer than this ratio, one is enough. */
#define SAMPLE_RATIO 1.05

enum {
    SAMPLE_AGE,
    SAMPLE_BUGS,
    SAMPLE_EDGES
};

/* Tasks share a budget only if they agree on all of this. */
static char *identity_of(const Fleet *fleet)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%g %g %d %s", fleet->budget_s, fleet->sharing.worth_s,
                    fleet->sharing.policy, fleet->diff ? fleet->diff : "");
    for (guint i = 0; i < fleet->harnesses->len; i++)
        g_string_append_printf(text, "/%s", ((Harness *)fleet->harnesses->pdata[i])->name);
    return text_digest(text->str, text->len);
}

json_t *call_history(const json_t *state, const char *name)
{
    return json_at(json_object_get(json_at(state, "targets"), name), "history");
}

static double sample_figure(const json_t *history, size_t index, size_t figure)
{
    return json_number_value(json_array_get(json_array_get(history, index), figure));
}

static double last_figure(const json_t *history, size_t figure)
{
    return sample_figure(history, json_array_size(history) - 1, figure);
}

static json_t *begin_targets(json_t *state, const Fleet *fleet)
{
    json_t *targets = json_object();

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const Harness *harness = fleet->harnesses->pdata[i];
        if (!json_is_array(call_history(state, harness->name)))
            json_object_set_new(json_at(state, "targets"), harness->name,
                                json_pack("{s[]}", "history"));

        const json_t *history = call_history(state, harness->name);
        json_object_set_new(targets, harness->name,
                            json_pack("{ss ss sf sf s{}}", "state", "new", "fuzzer",
                                      harness->kind ? harness->kind->name : "", "age_before_s",
                                      last_figure(history, SAMPLE_AGE), "bugs_before",
                                      last_figure(history, SAMPLE_BUGS), "by_ground_s"));
    }
    return targets;
}

bool call_join(json_t *state, const Fleet *fleet, bool has_others)
{
    g_autofree char *identity = identity_of(fleet);
    const json_t *last = json_at(state, "call");
    bool is_alike = g_str_equal(json_text_at(last, "identity"), identity);
    if (has_others || (is_alike && g_strcmp0(json_text_at(last, "name"), fleet->call) == 0))
        return is_alike;

    bool follows_diff = json_is_string(json_at(last, "diff"));
    bugs_begin_call(state, !follows_diff && json_is_true(json_at(last, "finished")));
    json_object_set_new(state, "call",
                        json_pack("{ss so so sb sf ss so s{} s[]}", "identity", identity, "name",
                                  json_from_text(fleet->call ? fleet->call : ""), "diff",
                                  fleet->diff ? json_from_text(fleet->diff) : json_null(),
                                  "follows_diff", follows_diff, "budget_s", fleet->budget_s,
                                  "policy", policy_names[fleet->sharing.policy], "targets",
                                  begin_targets(state, fleet), "jobs", "warnings"));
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
    size_t count = json_array_size(history);
    json_t *sample = json_pack("[fff]", last_figure(history, SAMPLE_AGE) + cpu_s,
                               last_figure(history, SAMPLE_BUGS) + new_bugs, edges);

    bool last_adds_little =
        count > 2 &&
        last_figure(history, SAMPLE_BUGS) == sample_figure(history, count - 2, SAMPLE_BUGS) &&
        last_figure(history, SAMPLE_AGE) <
            SAMPLE_RATIO * sample_figure(history, count - 2, SAMPLE_AGE);
    bool is_young = json_is_true(json_at(call_target(state, name), "is_young"));
    if (last_adds_little && !is_young)
        json_array_remove(history, count - 1);
    json_array_append_new(history, sample);
}

Past call_past(const json_t *state, const char *name)
{
    const json_t *history = call_history(state, name), *target = call_target(state, name);
    bool is_young = json_is_true(json_at(target, "is_young"));
    double start_s = is_young ? json_number_at(target, "age_before_s") : 0;
    double bugs_before = is_young ? json_number_at(target, "bugs_before") : 0;
    Trial *trial = trial_new("", "", "");

    for (size_t i = 0; i < json_array_size(history); i++) {
        Tick tick = tick_at(sample_figure(history, i, SAMPLE_AGE) - start_s);
        tick.bugs = sample_figure(history, i, SAMPLE_BUGS) - bugs_before;
        tick.values[MEASURE_COVERAGE] = sample_figure(history, i, SAMPLE_EDGES);
        if (tick.time_s > 0)
            g_array_append_val(trial->samples, tick);
    }

    Past past = past_at(trial, G_MAXDOUBLE);
    trial_free(trial);
    return past;
}
