#include "cli/vpfuzz/fleet_report.h"

#include "cli/vpfuzz/commands.h"
#include "cli/worth.h"
#include "fuzz/fleet/figures.h"

#include <math.h>
#include <string.h>

#define BUGS_SHOWN 5
#define MENDED_SHOWN 2
#define FUNCTIONS_SHOWN 3
#define NAMES_IN_SENTENCE 10
#define FINDERS_SHOWN 3

static double number_or_nan(const json_t *object, const char *key)
{
    return json_is_number(json_at(object, key)) ? json_number_at(object, key) : NAN;
}

bool grid_has_rows(const Grid *grid)
{
    return grid->cells->len > strlen(grid->alignments);
}

char *bug_title(const json_t *bug)
{
    GString *title = g_string_new(json_text_at(bug, "kind"));

    if (*json_text_at(bug, "function"))
        g_string_append_printf(title, " in %s", json_text_at(bug, "function"));
    if (*json_text_at(bug, "file"))
        g_string_append_printf(title, " at %s", path_name(json_text_at(bug, "file")));
    if (json_number_at(bug, "line") > 0)
        g_string_append_printf(title, ":%.0f", json_number_at(bug, "line"));
    return g_string_free(title, false);
}

static char *headline(const json_t *result)
{
    double new_bugs = json_number_at(result, "new_bugs");
    GString *text = g_string_new(NULL);

    if (new_bugs == 0)
        g_string_append(text, "No new bug");
    else
        g_string_append_printf(text, "%.0f new bug%s", new_bugs, new_bugs > 1 ? "s" : "");

    g_string_append_printf(text, " in %s on %s.",
                           cpu_time_text(json_number_at(result, "cpu_s")).text,
                           count_text(json_array_size(json_at(result, "targets")), "target").text);
    g_string_append_printf(text, " Older bugs: %.0f open, %zu mended.",
                           json_number_at(result, "bugs") - new_bugs,
                           json_array_size(json_at(result, "mended_list")));
    return g_string_free(text, false);
}

static char *change_sentence(const json_t *result)
{
    return g_strdup_printf(
        "Fuzzing reached %zu of the %zu functions that %s changes.", fleet_reached_changes(result),
        json_array_size(json_at(result, "changes")), json_text_at(result, "diff"));
}

static char *next_budget_sentence(const json_t *result)
{
    return g_strdup_printf("Another %s, split equally: %.1f new bugs expected.",
                           cpu_time_text(json_number_at(result, "budget_s")).text,
                           json_number_at(result, "expected_bugs"));
}

/* Adds a sentence that names the targets in this state, if there are any. */
static void add_targets_in_state(GPtrArray *sentences, const json_t *result, const char *state,
                                 const char *opening)
{
    const json_t *targets = json_at(result, "targets");
    g_autoptr(GPtrArray) names = strings_new();

    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (g_str_equal(json_text_at(target, "state"), state))
            strings_add(names, json_text_at(target, "target"));
    }
    if (!names->len)
        return;

    g_autofree char *list = strings_summary(names, NAMES_IN_SENTENCE);
    g_ptr_array_add(sentences, g_strdup_printf("%s: %s.", opening, list));
}

GPtrArray *fleet_verdict(const json_t *result)
{
    GPtrArray *sentences = strings_new();
    g_ptr_array_add(sentences, headline(result));

    char *places = verdict_on_places(json_at(result, "bug_list"));
    if (places)
        g_ptr_array_add(sentences, places);

    if (json_is_true(json_at(result, "interrupted")))
        strings_add(sentences, "The call was interrupted.");
    if (json_is_true(json_at(result, "others_go_on")))
        strings_add(sentences,
                    "Other tasks are still at work; the last to end writes the final report.");

    double unexplained = json_number_at(result, "unexplained");
    if (unexplained > 0)
        g_ptr_array_add(sentences,
                        g_strdup_printf("Crashes that gave no report: %.0f.", unexplained));
    if (*json_text_at(result, "diff"))
        g_ptr_array_add(sentences, change_sentence(result));

    add_targets_in_state(sentences, result, "failed", "Could not be fuzzed");
    add_targets_in_state(sentences, result, "blocked",
                         "Blocked by a shallow bug, which must be mended first");

    if (json_at(result, "budget_s"))
        g_ptr_array_add(sentences, next_budget_sentence(result));
    return sentences;
}

static char *finders_of(const json_t *bug)
{
    const json_t *targets = json_at(bug, "targets");
    g_autoptr(GPtrArray) names = strings_new();

    for (size_t i = 0; i < json_array_size(targets); i++)
        strings_add(names, json_string_value(json_array_get(targets, i)));
    return strings_summary(names, FINDERS_SHOWN);
}

static const char *bug_status(const json_t *bug)
{
    return json_is_true(json_at(bug, "new")) ? "new" : json_text_at(bug, "state");
}

Grid *fleet_bug_grid(const json_t *result, const char *list)
{
    Grid *grid = grid_new("<status|<bug|<found by|<input");
    const json_t *bugs = json_at(result, list);

    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const json_t *bug = json_array_get(bugs, i);
        g_autofree char *title = bug_title(bug);
        g_autofree char *finders = finders_of(bug);

        grid_add(grid, "%s", bug_status(bug));
        grid_add(grid, "%s", title);
        grid_add(grid, "%s", finders);
        grid_add(grid, "%s", json_text_at(bug, "input"));
    }
    return grid;
}

/* Why the target got as much time as it did. */
static const char *reason_for_time(const json_t *target)
{
    const char *note = json_text_at(target, "note");
    if (*note)
        return note;

    const char *reach = json_text_at(target, "reach");
    if (g_str_equal(reach, "yes"))
        return "it reaches the change";
    if (g_str_equal(reach, "no"))
        return "it does not reach the change";
    if (g_str_equal(json_text_at(target, "state"), "not_worth_it"))
        return "its next bug costs more than --worth";

    const json_t *time_by_reason = json_at(target, "by_ground_s");
    if (json_number_at(time_by_reason, "equal") > 0)
        return "an equal share";
    if (json_number_at(time_by_reason, "cheapest") > json_number_at(time_by_reason, "floor"))
        return "its next bug was the cheapest";
    return json_object_size(time_by_reason) ? "the least that every target gets" : "";
}

Grid *fleet_target_grid(const json_t *result, size_t most)
{
    const json_t *targets = json_at(result, "targets");
    g_autofree guint32 *busiest = fleet_busiest_targets(result);
    Grid *grid =
        grid_new("<target|<state|>CPU time|>edges|>functions|>bugs|>new|>next bug in|<why");

    for (size_t i = 0; i < MIN(json_array_size(targets), most); i++) {
        const json_t *target = json_array_get(targets, busiest[i]);
        double next_bug_s = number_or_nan(target, "next_bug_s");

        grid_add(grid, "%s", json_text_at(target, "target"));
        grid_add(grid, "%s", json_text_at(target, "state"));
        grid_add_percent(grid, fleet_cpu_share(result, target));
        grid_add_number(grid, number_or_nan(target, "edges"), 0, "");
        grid_add_number(grid, number_or_nan(target, "functions_covered"), 0, "");
        grid_add_number(grid, number_or_nan(target, "bugs"), 0, "unknown");
        grid_add_number(grid, number_or_nan(target, "new_bugs"), 0, "");
        grid_add(grid, "%s", isnan(next_bug_s) ? "" : cpu_time_text(next_bug_s).text);
        grid_add(grid, "%s", reason_for_time(target));
    }
    return grid;
}

static bool is_reached(const json_t *function)
{
    return json_array_size(json_at(function, "reached_by")) > 0;
}

Grid *fleet_function_grid(const json_t *result, const char *list, size_t most)
{
    Grid *grid = grid_new(">risk|<function|<file");
    const json_t *functions = json_at(result, list);

    for (size_t i = 0; i < MIN(json_array_size(functions), most); i++) {
        const json_t *function = json_array_get(functions, i);
        if (is_reached(function))
            continue;

        grid_add_number(grid, number_or_nan(function, "prob_vuln"), 2, "");
        grid_add(grid, "%s", json_text_at(function, "function"));
        grid_add(grid, "%s", json_text_at(function, "file"));
    }
    return grid;
}

static void show_bugs(Cli *cli, const json_t *bugs, size_t most, const char *folder)
{
    size_t shown = cli_list_length(cli, json_array_size(bugs), most);

    for (size_t i = 0; i < shown; i++) {
        const json_t *bug = json_array_get(bugs, i);
        g_autofree char *title = bug_title(bug);
        g_autofree char *finders = finders_of(bug);
        cli_say(cli, "  %s: %s, by %s; %s/%s", bug_status(bug), title, finders, folder,
                json_text_at(bug, "report"));

        const char *command = json_text_at(bug, "command");
        if (*command && cli_wants_details(cli))
            cli_say(cli, "    Repeat it: %s", command);
    }
    cli_end_list(cli, json_array_size(bugs), shown);
}

static void show_missed_changes(Cli *cli, const json_t *changes)
{
    g_autoptr(GPtrArray) names = strings_new();
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *function = json_array_get(changes, i);
        if (!is_reached(function))
            strings_add(names, json_text_at(function, "function"));
    }
    if (!names->len)
        return;

    g_autofree char *list = strings_summary(names, FUNCTIONS_SHOWN);
    cli_say(cli, "Add a seed or a harness for the changed functions that no target reached: %s.",
            list);
}

static void show_busiest_target(Cli *cli, const json_t *result)
{
    const json_t *targets = json_at(result, "targets");
    if (json_array_size(targets) < 2)
        return;

    g_autofree guint32 *busiest = fleet_busiest_targets(result);
    const json_t *target = json_array_get(targets, busiest[0]);
    const char *reason = reason_for_time(target);
    cli_say(cli, "%s got the most CPU time, %.0f%%%s%s.", json_text_at(target, "target"),
            100 * fleet_cpu_share(result, target), *reason ? ": " : "", reason);
}

void fleet_show(Cli *cli, const json_t *result, const char *folder)
{
    g_autoptr(GPtrArray) verdict = fleet_verdict(result);
    cli_say(cli, "%s", (char *)verdict->pdata[0]);
    show_bugs(cli, json_at(result, "bug_list"), BUGS_SHOWN, folder);
    show_bugs(cli, json_at(result, "mended_list"), MENDED_SHOWN, folder);
    for (guint i = 1; i < verdict->len; i++)
        cli_say(cli, "%s", (char *)verdict->pdata[i]);

    show_missed_changes(cli, json_at(result, "changes"));
    show_busiest_target(cli, result);
    if (!cli_wants_details(cli))
        return;

    g_autoptr(Grid) targets = fleet_target_grid(result, G_MAXSIZE);
    cli_show(cli, targets);
}
