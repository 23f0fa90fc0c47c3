#include "live/status.h"
#include "cli/vpfuzz/commands.h"
#include "cli/vpfuzz/fleet_report.h"
#include "cli/worth.h"
#include "fleet/state_file.h"
#include "forecast/forecast_file.h"
#include "live/overview.h"

#include <math.h>

#define TARGETS_SHOWN 15

static bool is_known(const json_t *status, const char *key)
{
    return json_is_number(json_at(status, key));
}

char *status_line(const json_t *status)
{
    GString *line = g_string_new(duration_text(json_number_at(status, "elapsed_s")).text);
    g_string_append_printf(line, ": %.0f inputs", json_number_at(status, "inputs"));
    if (is_known(status, "edges"))
        g_string_append_printf(line, "; %.0f edges", json_number_at(status, "edges"));
    if (json_number_at(status, "functions") > 0)
        g_string_append_printf(line, "; covered %.0f of %.0f functions",
                               json_number_at(status, "functions_covered"),
                               json_number_at(status, "functions"));
    if (is_known(status, "flagged"))
        g_string_append_printf(line, ", %.0f of %.0f flagged",
                               json_number_at(status, "flagged_covered"),
                               json_number_at(status, "flagged"));
    g_string_append_printf(line, "; crashes: %.0f, bugs: ", json_number_at(status, "crashes"));
    if (is_known(status, "bugs"))
        g_string_append_printf(line, "%.0f", json_number_at(status, "bugs"));
    else
        g_string_append(line, "unknown");
    if (is_known(status, "window_left_s") && !json_at(status, "reason"))
        g_string_append_printf(line, "; stops in %s",
                               duration_text(json_number_at(status, "window_left_s")).text);
    return g_string_free(line, false);
}

static void show_targets(Cli *cli, const json_t *status)
{
    const json_t *targets = json_at(status, "targets");
    g_autoptr(Grid) grid = grid_new(">score|<target|<function|<state|>hits|>in this interval");
    g_autoptr(GHashTable) states = string_map_new(NULL);
    size_t covered = 0;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        tally_add(states, json_text_at(target, "state"), 1);
        covered += json_number_at(target, "hits") > 0;
        if (i >= TARGETS_SHOWN)
            continue;
        grid_add(grid, "%.2f", json_number_at(target, "score"));
        grid_add(grid, "%s:%.0f", json_text_at(target, "file"), json_number_at(target, "line"));
        grid_add(grid, "%s", json_text_at(target, "function"));
        grid_add(grid, "%s", json_text_at(target, "state"));
        grid_add(grid, "%.0f", json_number_at(target, "hits"));
        grid_add(grid, "%.0f", json_number_at(target, "interval_hits"));
    }
    cli_say(cli, "Covered %zu of %zu targets; active: %zu, paused: %zu, finished: %zu; mode: %s",
            covered, json_array_size(targets), tally_get(states, "active"),
            tally_get(states, "paused"), tally_get(states, "finished"),
            json_text_at(status, "mode"));
    cli_show(cli, grid);
}

static void show_unreached(Cli *cli, const json_t *status)
{
    const json_t *unreached = json_at(status, "unreached");
    if (!json_array_size(unreached))
        return;
    g_autoptr(Grid) grid = grid_new(">risk|<function|<file|<needs");
    for (size_t i = 0; i < json_array_size(unreached); i++) {
        const json_t *entry = json_array_get(unreached, i);
        grid_add_number(
            grid, is_known(entry, "prob_vuln") ? json_number_at(entry, "prob_vuln") : NAN, 2, "");
        grid_add(grid, "%s", json_text_at(entry, "function"));
        grid_add(grid, "%s", json_text_at(entry, "file"));
        grid_add(grid, "%s",
                 json_is_true(json_at(entry, "in_binary")) ? "a seed or a harness"
                                                           : "a harness: it is not in the binary");
    }
    cli_say(cli, "The riskiest functions not reached:");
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
    if (!is_known(status, "flagged_in_table"))
        return;

    double flagged = json_number_at(status, "flagged");
    g_autofree char *difference = flagging_difference(
        (size_t)fmax(flagged, 0), (size_t)fmax(json_number_at(status, "flagged_in_table"), 0));
    if (difference)
        cli_say(cli, "%s", difference);

    double share = flagged / fmax(json_number_at(status, "functions_in_table"), 1);
    if (share > 0.5)
        cli_say(cli,
                "Most of the program's functions are flagged (%.0f%%), so stopping by them is "
                "close to plain function coverage. vppredict --top 20%% flags fewer.",
                100 * share);
}

void status_show(Cli *cli, const json_t *status, const char *folder)
{
    g_autofree char *line = status_line(status);
    cli_say(cli, "%s", line);
    show_flagging(cli, status);

    if (json_at(status, "targets"))
        show_targets(cli, status);
    show_unreached(cli, status);
    verdict_show(cli, status, folder);
    show_forecast(cli, json_at(status, "forecast"));
}

static void show_campaign(Cli *cli, const json_t *status, const char *folder)
{
    const char *state = json_text_at(status, "state"), *reason = json_text_at(status, "reason");
    if (*reason)
        cli_say(cli, "%s: %s, %s", folder, state, reason);
    else
        cli_say(cli, "%s: %s%s", folder, state,
                g_str_equal(state, "killed") ? "; run the same command to resume" : "");

    if (*json_text_at(status, "missing"))
        cli_say(cli, "Functions cannot be measured. %s", json_text_at(status, "missing"));
    status_show(cli, status, folder);
}

/* A fleet shows its last whole call. */
static json_t *load_many(Cli *cli, const char *folder, GError **error)
{
    g_autofree char *result = g_build_filename(folder, RESULT_FILE, NULL);
    if (file_exists_below(folder, FLEET_STATE_FILE) && file_exists_below(folder, RESULT_FILE))
        return json_read_file(result, error);
    return overview_load(folder, cli->warnings, error);
}

bool run_status(Cli *cli, GError **error)
{
    gboolean as_json = false;
    char *html = NULL;
    const GOptionEntry options[] = {
        OPTION_FLAG("json", &as_json, "Print JSON"),
        OPTION_TEXT("html", &html, "FILE", "Write a page with the bugs and the coverage over time"),
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(cli, &(Syntax){.options = options, .min_operands = 1, .max_operands = 1}, error))
        return false;

    const char *folder = cli->operands->pdata[0];
    bool is_one = settings_exist(folder);
    g_autoptr(json_t) one = is_one ? status_load(folder, cli->warnings, error) : NULL;
    if (is_one && !one)
        return false;
    g_autoptr(json_t) many = !is_one || html ? load_many(cli, folder, error) : NULL;
    if ((!is_one || html) && !many)
        return false;

    cli->quiet |= as_json;
    if (is_one)
        show_campaign(cli, one, folder);
    else
        fleet_show(cli, many, folder);
    if (html && !cli_write(cli, html, fleet_page(many, "Fuzzing"), error))
        return false;

    g_autoptr(GString) text =
        json_to_text(is_one ? one : many, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    return !as_json || file_write("-", text, error);
}
