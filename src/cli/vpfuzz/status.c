/* vpfuzz status, and the summary of a campaign that other commands print too. */
#include "fuzz/campaign/status.h"
#include "cli/vpfuzz/commands.h"
#include "cli/vpfuzz/fleet_report.h"
#include "cli/worth.h"
#include "fuzz/fleet/result.h"
#include "stopping/forecast/forecast_file.h"

#include <math.h>

#define UNREACHED_NAMED 3
#define MOST_FLAGGED_SHARE 0.5

static bool has_number(const json_t *status, const char *key)
{
    return json_is_number(json_at(status, key));
}

static void append_coverage(GString *line, const json_t *status)
{
    if (has_number(status, "edges"))
        g_string_append_printf(line, "; %.0f edges", json_number_at(status, "edges"));

    if (json_number_at(status, "functions") > 0)
        g_string_append_printf(line, "; covered %.0f of %.0f functions",
                               json_number_at(status, "functions_covered"),
                               json_number_at(status, "functions"));
    if (has_number(status, "flagged"))
        g_string_append_printf(line, ", %.0f of %.0f flagged",
                               json_number_at(status, "flagged_covered"),
                               json_number_at(status, "flagged"));
}

char *status_line(const json_t *status)
{
    GString *line = g_string_new(duration_text(json_number_at(status, "elapsed_s")).text);
    g_string_append_printf(line, ": %.0f inputs", json_number_at(status, "inputs"));
    append_coverage(line, status);

    g_string_append_printf(line, "; crashes: %.0f, bugs: ", json_number_at(status, "crashes"));
    if (has_number(status, "bugs"))
        g_string_append_printf(line, "%.0f", json_number_at(status, "bugs"));
    else
        g_string_append(line, "unknown");

    if (has_number(status, "window_left_s") && !json_at(status, "reason"))
        g_string_append_printf(line, "; stops in %s",
                               duration_text(json_number_at(status, "window_left_s")).text);
    return g_string_free(line, false);
}

static Grid *target_grid(const json_t *targets)
{
    Grid *grid = grid_new(">score|<target|<function|<state|>hits|>in this interval");

    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        grid_add(grid, "%.2f", json_number_at(target, "score"));
        grid_add(grid, "%s:%.0f", json_text_at(target, "file"), json_number_at(target, "line"));
        grid_add(grid, "%s", json_text_at(target, "function"));
        grid_add(grid, "%s", json_text_at(target, "state"));
        grid_add(grid, "%.0f", json_number_at(target, "hits"));
        grid_add(grid, "%.0f", json_number_at(target, "interval_hits"));
    }
    return grid;
}

/* The places in the code at which a directed campaign steers. */
static void show_targets(Cli *cli, const json_t *status)
{
    const json_t *targets = json_at(status, "targets");
    g_autoptr(GHashTable) states = string_map_new(NULL);
    size_t covered = 0;

    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        tally_add(states, json_text_at(target, "state"), 1);
        if (json_number_at(target, "hits") > 0)
            covered++;
    }

    cli_say(cli, "Covered %zu of %zu targets; active: %zu, paused: %zu, finished: %zu; mode: %s",
            covered, json_array_size(targets), tally_get(states, "active"),
            tally_get(states, "paused"), tally_get(states, "finished"),
            json_text_at(status, "mode"));
    if (!cli_wants_details(cli))
        return;

    g_autoptr(Grid) grid = target_grid(targets);
    cli_show(cli, grid);
}

static Grid *unreached_grid(const json_t *unreached)
{
    Grid *grid = grid_new(">risk|<function|<file|<needs");
    for (size_t i = 0; i < json_array_size(unreached); i++) {
        const json_t *entry = json_array_get(unreached, i);
        double risk = has_number(entry, "prob_vuln") ? json_number_at(entry, "prob_vuln") : NAN;

        grid_add_number(grid, risk, 2, "");
        grid_add(grid, "%s", json_text_at(entry, "function"));
        grid_add(grid, "%s", json_text_at(entry, "file"));
        if (json_is_true(json_at(entry, "in_binary")))
            grid_add(grid, "a seed or a harness");
        else
            grid_add(grid, "a harness: it is not in the binary");
    }
    return grid;
}

static void show_unreached(Cli *cli, const json_t *status)
{
    const json_t *unreached = json_at(status, "unreached");
    if (!json_array_size(unreached))
        return;

    g_autoptr(GPtrArray) names = strings_new();
    for (size_t i = 0; i < MIN(json_array_size(unreached), UNREACHED_NAMED); i++)
        strings_add(names, json_text_at(json_array_get(unreached, i), "function"));

    g_autofree char *list = strings_summary(names, UNREACHED_NAMED);
    cli_say(cli, "Add a seed or a harness for the riskiest functions not reached: %s.", list);
    if (!cli_wants_details(cli))
        return;

    g_autoptr(Grid) grid = unreached_grid(unreached);
    cli_show(cli, grid);
}

static void show_forecast(Cli *cli, const json_t *object)
{
    if (!json_is_object(object))
        return;

    Forecast forecast = forecast_from_status(object);
    g_autofree char *sentence = forecast_sentence(&forecast);
    cli_say(cli, "%s", sentence);
    if (*json_text_at(object, "outside"))
        cli_say(cli, "This campaign is outside what the forecast knows: %s.",
                json_text_at(object, "outside"));
}

static void show_flagging(Cli *cli, const json_t *status)
{
    if (!has_number(status, "flagged_in_table"))
        return;

    double flagged = json_number_at(status, "flagged");
    double flagged_in_table = json_number_at(status, "flagged_in_table");
    g_autofree char *difference =
        flagging_difference((size_t)fmax(flagged, 0), (size_t)fmax(flagged_in_table, 0));
    if (difference)
        cli_note(cli, "%s", difference);

    double share = flagged / fmax(json_number_at(status, "functions_in_table"), 1);
    if (share > MOST_FLAGGED_SHARE)
        cli_note(cli,
                 "Most of the program's functions are flagged (%.0f%%), so stopping by them is "
                 "close to plain function coverage. vppredict --top 20%% flags fewer.",
                 100 * share);
}

const char *status_advice(const char *reason)
{
    if (g_str_equal(reason, "saturated"))
        return ". To get further, add seeds, a dictionary or a harness.";
    if (g_str_equal(reason, "not_worth_it"))
        return ". The next bug is expected to cost more than --worth.";
    if (g_str_equal(reason, "max_time"))
        return ". To go on, run the same command with a longer --max-time.";
    if (g_str_equal(reason, "interrupted"))
        return ". To go on, run the same command.";
    return "";
}

void status_show_headline(Cli *cli, const json_t *status)
{
    ShortText age = duration_text(json_number_at(status, "elapsed_s"));
    double bugs = json_number_at(status, "bugs");
    double crashes = json_number_at(status, "crashes");

    if (bugs > 0)
        cli_say(cli, "Found %.0f bug%s in %s, %.0f of them new.", bugs, bugs > 1 ? "s" : "",
                age.text, json_number_at(status, "new_bugs"));
    else if (crashes > 0)
        cli_say(cli, "Found %.0f crash%s in %s, and no report yet that names a bug.", crashes,
                crashes > 1 ? "es" : "", age.text);
    else
        cli_say(cli, "Found no bug in %s.", age.text);
}

void status_show(Cli *cli, const json_t *status, const char *folder)
{
    verdict_show(cli, status, folder);
    show_forecast(cli, json_at(status, "forecast"));
    show_unreached(cli, status);
    if (json_at(status, "targets"))
        show_targets(cli, status);

    g_autofree char *line = status_line(status);
    cli_note(cli, "%s", line);
    show_flagging(cli, status);
}

static void show_campaign(Cli *cli, const json_t *status, const char *folder)
{
    const char *state = json_text_at(status, "state");
    const char *reason = json_text_at(status, "reason");
    status_show_headline(cli, status);

    if (*reason)
        cli_say(cli, "%s: %s, %s%s", folder, state, reason, status_advice(reason));
    else if (g_str_equal(state, "killed"))
        cli_say(cli, "%s: %s; run the same command to resume", folder, state);
    else
        cli_say(cli, "%s: %s", folder, state);

    if (*json_text_at(status, "missing"))
        cli_note(cli, "Functions cannot be measured. %s", json_text_at(status, "missing"));
    status_show(cli, status, folder);
}

static bool print_json(const json_t *value, GError **error)
{
    g_autoptr(GString) text = json_counts_to_text(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    return file_write("-", text, error);
}

bool run_status(Cli *cli, GError **error)
{
    gboolean as_json = false;
    char *html = NULL;
    const GOptionEntry entries[] = {
        OPTION_FLAG("json", &as_json, "Print JSON"),
        OPTION_TEXT("html", &html, "FILE", "Write a page with the bugs and the coverage over time"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries, .min_operands = 1, .max_operands = 1};
    if (!cli_parse(cli, &syntax, error))
        return false;

    const char *folder = cli->operands->pdata[0];
    g_autoptr(json_t) campaign = NULL;
    if (settings_exist(folder)) {
        campaign = status_load(folder, cli->warnings, error);
        if (!campaign)
            return false;
    }

    /* The page of a single campaign is that of a fleet with one target. */
    g_autoptr(json_t) fleet = NULL;
    if (!campaign || html) {
        fleet = fleet_result_load(folder, cli->warnings, error);
        if (!fleet)
            return false;
    }

    if (as_json)
        cli->quiet = true;
    if (campaign)
        show_campaign(cli, campaign, folder);
    else
        fleet_show(cli, fleet, folder);

    if (html && !cli_write(cli, html, fleet_page(fleet), error))
        return false;
    if (as_json)
        return print_json(campaign ? campaign : fleet, error);
    return true;
}
