#include "fuzz/fleet/result.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/campaign/overview.h"
#include "fuzz/fleet/bugs.h"
#include "fuzz/fleet/call.h"
#include "fuzz/fleet/plan.h"
#include "fuzz/fleet/reach.h"
#include "stats/summary.h"
#include "stopping/timeline/settings.h"

#include <math.h>

#define UNREACHED_LISTED 25
#define FAILURES_NAMED 5
/* More than any risk, so that functions that no target reached sort before all others. */
#define UNREACHED_BONUS 2

/* Rounds to three decimals; NaN becomes null. */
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

static void set_bug_file(json_t *entry, const char *key, const char *id, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s/%s", FLEET_BUGS_FOLDER, id, name);
    json_object_set_new(entry, key, json_string(path));
}

static json_t *describe_bug(const json_t *state, const json_t *bug, GHashTable *known)
{
    static const char *const keys[] = {"id",    "kind",    "function", "file",  "line",
                                       "state", "command", "repeats",  "target"};
    json_t *entry = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(entry, keys[i], json_at(bug, keys[i]));

    json_t *finders = json_at(bug, "targets");
    json_t *names = json_array();
    for (void *at = json_object_iter(finders); at; at = json_object_iter_next(finders, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    json_object_set_new(entry, "targets", names);

    bool is_new = bug_is_new(state, bug) && !is_known(bug, known);
    json_object_set_new(entry, "new", json_boolean(is_new));
    set_bug_file(entry, "input", json_text_at(bug, "id"), BUG_INPUT_FILE);
    set_bug_file(entry, "report", json_text_at(bug, "id"), BUG_REPORT_FILE);
    return entry;
}

/* New ones come first. Those that an earlier call found mended are left out. */
static void add_bugs(json_t *result, const json_t *state, GHashTable *known)
{
    json_t *bugs = json_at(state, "bugs");
    json_t *list = json_array();
    json_t *mended = json_array();
    size_t new_bugs = 0;

    for (void *at = json_object_iter(bugs); at; at = json_object_iter_next(bugs, at)) {
        const json_t *bug = json_object_iter_value(at);
        g_autoptr(json_t) entry = describe_bug(state, bug, known);

        if (json_is_true(json_at(bug, "mended_now"))) {
            json_array_append(mended, entry);
        } else if (json_is_true(json_at(entry, "new"))) {
            json_array_insert(list, new_bugs, entry);
            new_bugs++;
        } else if (!bug_is_mended(bug)) {
            json_array_append(list, entry);
        }
    }

    set_number(result, "bugs", (double)json_array_size(list));
    set_number(result, "new_bugs", (double)new_bugs);
    json_object_set_new(result, "bug_list", list);
    json_object_set_new(result, "mended_list", mended);
}

static void count_bugs(json_t *row, const json_t *state, const json_t *list, const char *name)
{
    size_t bugs = 0;
    size_t new_bugs = 0;

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const json_t *bug = json_object_get(json_at(state, "bugs"), json_text_at(entry, "id"));
        if (!bug_is_found_by(bug, name))
            continue;

        bugs++;
        if (json_is_true(json_at(entry, "new")))
            new_bugs++;
    }

    set_number(row, "bugs", (double)bugs);
    set_number(row, "new_bugs", (double)new_bugs);
}

static const char *final_state(const Fleet *fleet, const json_t *target,
                               const SharingTarget *shared)
{
    if (!text_is_one_of(json_text_at(target, "state"), "new ready"))
        return json_text_at(target, "state");
    if (shared->spent_s == 0)
        return "skipped";
    return sharing_is_worth_it(&fleet->sharing, shared) ? "fuzzed" : "not_worth_it";
}

/* The forecast is for an equal share of one more such budget, so that targets can be compared. */
static void add_forecast(json_t *row, const Fleet *fleet, const SharingTarget *shared)
{
    double equal_share_s = fleet->budget_s / fleet->harnesses->len;
    Forecast forecast = {.expected_bugs = NAN, .next_bug_s = NAN};
    if (shared->past.samples && shared->is_available)
        forecast = forecast_ahead(fleet->sharing.forecaster, &shared->past, equal_share_s);

    set_number(row, "expected_bugs", forecast.expected_bugs);
    set_number(row, "next_bug_s", forecast.next_bug_s);
}

static json_t *describe_target(const Fleet *fleet, const json_t *state, const char *name)
{
    static const char *const numbers[] = {"cpu_s",    "fuzzer_cpu_s", "inputs",     "crashes",
                                          "timeouts", "ooms",         "unexplained"};
    static const char *const copied[] = {"fuzzer", "note", "reach", "edges", "by_ground_s"};

    const json_t *target = call_target(state, name);
    SharingTarget shared = plan_sharing_target(state, name);
    json_t *row =
        json_pack("{ss ss sO}", "target", name, "state", final_state(fleet, target, &shared),
                  "history", call_history(state, name));

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        set_number(row, numbers[i], json_number_at(target, numbers[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(row, copied[i], json_at(target, copied[i]));

    add_forecast(row, fleet, &shared);
    return row;
}

static json_t *describe_function(const char *file, const char *name, double risk)
{
    return json_pack("{so so so}", "file", json_from_text(file), "function", json_from_text(name),
                     "prob_vuln", json_from_number(risk));
}

/* NaN when it is not known. */
static double risk_of(const Predictions *predictions, const ChangedFunction *change)
{
    if (!predictions)
        return NAN;

    gssize row =
        function_index_find(predictions->all.index, change->file, change->name, change->first_line);
    if (row < 0)
        return NAN;
    return g_array_index(predictions->all.rows, Prediction, row).probability;
}

static json_t *list_changes(const GArray *changes, const Predictions *predictions)
{
    json_t *list = json_array();
    if (!changes)
        return list;

    for (guint i = 0; i < changes->len; i++) {
        const ChangedFunction *change = &g_array_index(changes, ChangedFunction, i);
        json_t *entry = describe_function(change->file, change->name, risk_of(predictions, change));
        json_object_set_new(entry, "reached_by", json_array());
        json_array_append_new(list, entry);
    }
    return list;
}

/* Adds the target's name to the "reached_by" of each change that it has run. */
static void mark_changes(json_t *list, const GArray *changes, const CoverageMap *functions,
                         const char *name)
{
    g_autoptr(FunctionIndex) index = reach_index_of_changes(changes);
    g_autofree bool *is_reached = g_new0(bool, changes->len + 1);
    reach_mark(functions, index, is_reached);

    for (guint i = 0; i < changes->len; i++) {
        json_t *reached_by = json_at(json_array_get(list, i), "reached_by");
        if (is_reached[i])
            json_array_append_new(reached_by, json_string(name));
    }
}

/* Returns a new list: first those that no target reached, and each part by falling risk. */
static json_t *sort_changes(const json_t *list)
{
    size_t count = json_array_size(list);
    g_autofree double *keys = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list, i);
        keys[i] = json_number_at(entry, "prob_vuln");
        if (json_array_size(json_at(entry, "reached_by")) == 0)
            keys[i] += UNREACHED_BONUS;
    }

    g_autofree guint32 *order = doubles_ranking(keys, count);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(sorted, json_array_get(list, order[i]));
    return sorted;
}

/* The riskiest functions that no target reached. */
static json_t *list_unreached(const SubjectPredictions *all, const bool *is_reached)
{
    g_autofree double *risks = g_new(double, all->rows->len + 1);
    for (guint row = 0; row < all->rows->len; row++)
        risks[row] = fmax(g_array_index(all->rows, Prediction, row).probability, 0);

    g_autofree guint32 *order = doubles_ranking(risks, all->rows->len);
    json_t *list = json_array();
    for (guint i = 0; i < all->rows->len && json_array_size(list) < UNREACHED_LISTED; i++) {
        guint32 row = order[i];
        if (is_reached[row])
            continue;

        const char *file = function_index_file(all->index, row);
        const char *name = function_index_name(all->index, row);
        json_array_append_new(list, describe_function(file, name, risks[row]));
    }
    return list;
}

static void count_functions(json_t *row, const CoverageMap *functions)
{
    size_t covered = 0;
    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        if (probe->inputs > 0)
            covered++;
    }

    set_number(row, "functions", functions->probes->len);
    set_number(row, "functions_covered", (double)covered);
    if (json_number_at(row, "edges") == 0 && functions->edges > 0)
        set_number(row, "edges", functions->edges);
}

/* Adds all that needs the targets' functions, which are in memory for one target at a time. */
static void add_reach(json_t *result, const Fleet *fleet, const Predictions *predictions)
{
    g_autoptr(json_t) changes = list_changes(fleet->changes, predictions);
    guint predicted = predictions ? predictions->all.rows->len : 0;
    g_autofree bool *is_reached = g_new0(bool, predicted + 1);
    size_t matched = 0;

    for (guint i = 0; i < fleet->harnesses->len; i++) {
        const char *name = fleet_harness(fleet, i)->name;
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

    json_object_set_new(result, "changes", sort_changes(changes));
    if (!predictions)
        return;

    json_object_set_new(result, "matches_predictions", json_boolean(matched > 0));
    if (matched > 0)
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
        const char *name = fleet_harness(fleet, i)->name;
        json_t *row = describe_target(fleet, state, name);
        count_bugs(row, state, json_at(result, "bug_list"), name);
        json_array_append_new(json_at(result, "targets"), row);
    }

    add_sums(result);
    add_reach(result, fleet, predictions);
    return result;
}

json_t *fleet_result_load(const char *folder, GPtrArray *warnings, GError **error)
{
    if (!file_exists_below(folder, FLEET_STATE_FILE) || !file_exists_below(folder, RESULT_FILE))
        return overview_load(folder, warnings, error);

    g_autofree char *path = g_build_filename(folder, RESULT_FILE, NULL);
    return json_read_file(path, error);
}

bool fleet_result_check(const json_t *state, const json_t *result, GError **error)
{
    const char *worker_failure = json_text_at(state, "call.failure");
    if (*worker_failure)
        return fail(error, "%s", worker_failure);

    const json_t *targets = json_at(result, "targets");
    g_autoptr(GPtrArray) failures = strings_new();
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (g_str_equal(json_text_at(target, "state"), "failed"))
            warning_add(failures, "%s (%s)", json_text_at(target, "target"),
                        json_text_at(target, "note"));
    }
    if (!failures->len)
        return true;

    g_autofree char *names = strings_summary(failures, FAILURES_NAMED);
    return fail(error, "could not be fuzzed: %s", names);
}
