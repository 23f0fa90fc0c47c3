#include "fleet/result.h"

#include "base/table.h"
#include "base/text.h"
#include "fleet/bugs.h"
#include "fleet/call.h"
#include "fleet/plan.h"
#include "fleet/reach.h"
#include "stats/summary.h"

#include <math.h>

#define UNREACHED_LISTED 25

static void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_from_number(round(number * 1e3) / 1e3));
}

static bool is_known(const json_t *bug, GHashTable *known)
{
    json_t *other_ids = json_at(bug, "other_ids");
    for (void *at = json_object_iter(other_ids); at; at = json_object_iter_next(other_ids, at))
        if (g_hash_table_contains(known, json_object_iter_key(at)))
            return true;
    return g_hash_table_contains(known, json_text_at(bug, "id"));
}

static json_t *describe_bug(const json_t *state, const json_t *bug, GHashTable *known)
{
    static const char *const keys[] = {"id",    "kind",    "function", "file",  "line",
                                       "state", "command", "repeats",  "target"};
    json_t *entry = json_object(), *targets = json_array(), *finders = json_at(bug, "targets");

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(entry, keys[i], json_at(bug, keys[i]));
    for (void *at = json_object_iter(finders); at; at = json_object_iter_next(finders, at))
        json_array_append_new(targets, json_string(json_object_iter_key(at)));

    const char *id = json_text_at(bug, "id");
    json_object_update_new(entry,
                           json_pack("{so sb ss++ ss++}", "targets", targets, "new",
                                     bug_is_new(state, bug) && !is_known(bug, known), "input",
                                     FLEET_BUGS_FOLDER "/", id, "/" BUG_INPUT_FILE, "report",
                                     FLEET_BUGS_FOLDER "/", id, "/" BUG_REPORT_FILE));
    return entry;
}

/* New ones come first. */
static void add_bugs(json_t *result, const json_t *state, GHashTable *known)
{
    json_t *bugs = json_at(state, "bugs"), *list = json_array(), *mended = json_array();
    size_t new_bugs = 0;

    for (void *at = json_object_iter(bugs); at; at = json_object_iter_next(bugs, at)) {
        const json_t *bug = json_object_iter_value(at);
        g_autoptr(json_t) entry = describe_bug(state, bug, known);
        if (json_is_true(json_at(bug, "mended_now")))
            json_array_append(mended, entry);
        else if (json_is_true(json_at(entry, "new")))
            json_array_insert(list, new_bugs++, entry);
        else if (!bug_is_mended(bug))
            json_array_append(list, entry);
    }

    set_number(result, "bugs", (double)json_array_size(list));
    set_number(result, "new_bugs", (double)new_bugs);
    json_object_set_new(result, "bug_list", list);
    json_object_set_new(result, "mended_list", mended);
}

static void count_bugs(json_t *row, const json_t *state, const json_t *list, const char *name)
{
    size_t bugs = 0, new_bugs = 0;

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        bool is_own =
            bug_is_of(json_object_get(json_at(state, "bugs"), json_text_at(entry, "id")), name);
        bugs += is_own;
        new_bugs += is_own && json_is_true(json_at(entry, "new"));
    }
    set_number(row, "bugs", (double)bugs);
    set_number(row, "new_bugs", (double)new_bugs);
}

static const char *final_state(const Fleet *fleet, const json_t *target,
                               const SharingTarget *claimant)
{
    if (!text_in(json_text_at(target, "state"), "new ready"))
        return json_text_at(target, "state");
    if (claimant->spent_s == 0)
        return "skipped";
    return sharing_is_worth_it(&fleet->sharing, claimant) ? "fuzzed" : "not_worth_it";
}

/* Its forecast is for an equal share of one more such budget, so that targets can be compared. */
static json_t *describe_target(const Fleet *fleet, const json_t *state, const char *name)
{
    static const char *const figures[] = {"cpu_s",    "fuzzer_cpu_s", "inputs",     "crashes",
                                          "timeouts", "ooms",         "unexplained"};
    static const char *const copied[] = {"fuzzer", "note", "reach", "edges", "by_ground_s"};
    const json_t *target = call_target(state, name);
    SharingTarget claimant = plan_claimant(state, name);
    json_t *row =
        json_pack("{ss ss sO}", "target", name, "state", final_state(fleet, target, &claimant),
                  "history", call_history(state, name));

    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        set_number(row, figures[i], json_number_at(target, figures[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(row, copied[i], json_at(target, copied[i]));

    Forecast forecast = {.expected_bugs = NAN, .next_bug_s = NAN};
    if (claimant.past.samples && claimant.is_available)
        forecast = forecast_ahead(fleet->sharing.forecaster, &claimant.past,
                                  fleet->budget_s / fleet->harnesses->len);
    set_number(row, "expected_bugs", forecast.expected_bugs);
    set_number(row, "next_bug_s", forecast.next_bug_s);
    return row;
}

static json_t *describe_function(const char *file, const char *name, double risk)
{
    return json_pack("{so so so}", "file", json_from_text(file), "function", json_from_text(name),
                     "prob_vuln", json_from_number(risk));
}

static double risk_of(const Predictions *predictions, const ChangedFunction *change)
{
    gssize row = predictions ? function_index_find(predictions->all.index, change->file,
                                                   change->name, change->first_line)
                             : FUNCTION_ABSENT;
    return row >= 0 ? g_array_index(predictions->all.rows, Prediction, row).probability : NAN;
}

static json_t *list_changes(const GArray *changes, const Predictions *predictions)
{
    json_t *list = json_array();

    for (guint i = 0; changes && i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        json_t *entry = describe_function(change->file, change->name, risk_of(predictions, change));
        json_object_set_new(entry, "reached_by", json_array());
        json_array_append_new(list, entry);
    }
    return list;
}

static void mark_changes(json_t *list, const GArray *changes, const CoverageMap *functions,
                         const char *name)
{
    g_autoptr(FunctionIndex) index = reach_index_of_changes(changes);
    g_autofree bool *is_reached = g_new0(bool, changes->len + 1);

    reach_mark(functions, index, is_reached);
    for (guint i = 0; i < changes->len; i++)
        if (is_reached[i])
            json_array_append_new(json_at(json_array_get(list, i), "reached_by"),
                                  json_string(name));
}

/* Takes over `list`. Those that no target reached come first. */
static json_t *by_risk(json_t *list)
{
    size_t count = json_array_size(list);
    g_autofree double *keys = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list, i);
        keys[i] =
            json_number_at(entry, "prob_vuln") + 2 * !json_array_size(json_at(entry, "reached_by"));
    }

    g_autofree guint32 *order = doubles_ranking(keys, count);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, json_array_get(list, order[i]));
    json_decref(list);
    return sorted;
}

static json_t *list_unreached(const SubjectPredictions *all, const bool *is_reached)
{
    g_autofree double *risks = g_new(double, all->rows->len + 1);
    for (guint row = 0; row < all->rows->len; row++)
        risks[row] = fmax(g_array_index(all->rows, Prediction, row).probability, 0);

    g_autofree guint32 *order = doubles_ranking(risks, all->rows->len);
    json_t *list = json_array();
    for (guint i = 0; i < all->rows->len && json_array_size(list) < UNREACHED_LISTED; i++)
        if (!is_reached[order[i]])
            json_array_append_new(list, describe_function(function_index_file(all->index, order[i]),
                                                          function_index_name(all->index, order[i]),
                                                          risks[order[i]]));
    return list;
}

static void count_functions(json_t *row, const CoverageMap *functions)
{
    size_t covered = 0;
    for (guint i = 0; i < functions->probes->len; i++)
        covered += ((Probe *)functions->probes->pdata[i])->inputs > 0;

    set_number(row, "functions", functions->probes->len);
    set_number(row, "functions_covered", (double)covered);
    if (!json_number_at(row, "edges") && functions->edges > 0)
        set_number(row, "edges", functions->edges);
}

/* One target's functions are held at a time. */
static void add_reach(json_t *result, const Fleet *fleet, const Predictions *predictions)
{
    json_t *changes = list_changes(fleet->changes, predictions);
    g_autofree bool *is_reached = g_new0(bool, predictions ? predictions->all.rows->len + 1 : 1);
    size_t matched = 0;

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const char *name = ((Harness *)fleet->harnesses->pdata[i])->name;
        g_autofree char *folder = fleet_target_folder(fleet, name);
        g_autoptr(CoverageMap) functions = reach_load(folder);
        if (!functions)
            continue;

        count_functions(json_array_get(json_at(result, "targets"), i), functions);
        if (fleet->changes)
            mark_changes(changes, fleet->changes, functions, name);
        if (predictions)
            matched += reach_mark(functions, predictions->all.index, is_reached);
    }

    json_object_set_new(result, "changes", by_risk(changes));
    if (predictions)
        json_object_set_new(result, "matches_predictions", json_boolean(matched > 0));
    if (matched)
        json_object_set_new(result, "unreached", list_unreached(&predictions->all, is_reached));
}

static void add_sums(json_t *result)
{
    static const char *const keys[] = {"cpu_s",    "fuzzer_cpu_s", "inputs",      "crashes",
                                       "timeouts", "ooms",         "unexplained", "expected_bugs"};
    const json_t *rows = json_at(result, "targets");

    for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
        double sum = 0;
        for (size_t i = 0; i < json_array_size(rows); i++)
            sum += json_number_at(json_array_get(rows, i), keys[key]);
        set_number(result, keys[key], sum);
    }
}

json_t *fleet_result(const Fleet *fleet, const json_t *state, GHashTable *known,
                     const Predictions *predictions)
{
    static const char *const keys[] = {"budget_s", "policy", "diff", "interrupted", "others_go_on"};
    json_t *result = json_pack("{ss s[]}", "format", "greenfuzz fleet result", "targets");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(result, keys[i], json_at(json_at(state, "call"), keys[i]));

    add_bugs(result, state, known);
    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const char *name = ((Harness *)fleet->harnesses->pdata[i])->name;
        json_t *row = describe_target(fleet, state, name);
        count_bugs(row, state, json_at(result, "bug_list"), name);
        json_array_append_new(json_at(result, "targets"), row);
    }

    add_sums(result);
    add_reach(result, fleet, predictions);
    return result;
}

static void put_value(GString *out, const json_t *value)
{
    g_autoptr(GString) words = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append_printf(words, "%s%s", i ? " " : "",
                               json_string_value(json_array_get(value, i)));

    if (json_is_number(value))
        table_put_number(out, json_number_value(value));
    else
        table_put_text(out, words->str);
}

static GString *table_of(const json_t *rows, const char *columns)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    GString *out = g_string_new(NULL);

    table_put_header(out, columns);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (char **key = keys; *key; key++)
            put_value(out, json_at(json_array_get(rows, i), *key));
        table_end_row(out);
    }
    return out;
}

GString *fleet_table(const json_t *result)
{
    return table_of(json_at(result, "targets"),
                    "target cpu_s inputs edges functions_covered bugs new_bugs expected_bugs state "
                    "fuzzer fuzzer_cpu_s reach note");
}

GString *fleet_changes_table(const json_t *result)
{
    return table_of(json_at(result, "changes"), "file function prob_vuln reached_by");
}
