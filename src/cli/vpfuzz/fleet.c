/* vpfuzz fleet: shares one CPU budget among many fuzz targets, and writes the reports. */
#include "fuzz/fleet/fleet.h"
#include "base/progress.h"
#include "cli/vpfuzz/commands.h"
#include "cli/vpfuzz/fleet_report.h"
#include "cli/vpfuzz/outcome.h"
#include "cli/worth.h"
#include "fuzz/bugs/known.h"
#include "fuzz/fleet/figures.h"
#include "fuzz/fleet/project.h"
#include "fuzz/fleet/result.h"
#include "fuzz/fleet/tables.h"
#include "stopping/forecast/forecast_file.h"
#include "stopping/timeline/settings.h"

#include <unistd.h>

#define CHANGES_FILE "changes.csv"

/* The options as they were typed; NULL for those that were not. */
typedef struct {
    char *budget, *policy, *worth, *forecast, *project, *predictions, *diff, *fail_on, *html, *call;
    GStrv known;
    CpuCost cpu_cost;
} Arguments;

static bool parse_arguments(Cli *cli, Arguments *args, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_TEXT("budget", &args->budget, "DURATION",
                    "The CPU time of this call, over all targets"),
        OPTION_TEXT(
            "policy", &args->policy, "NAME",
            "forecast gives time where the next bug is cheapest; or equal (default: forecast)"),
        OPTION_TEXT("worth", &args->worth, "DURATION",
                    "Leave a target once its next bug is expected to cost more CPU time than this"),
        FORECAST_OPTION(&args->forecast),
        OPTION_TEXT("project", &args->project, "DIR",
                    "The source, for --diff and to rank what is not reached"),
        OPTION_TEXT("predictions", &args->predictions, "FILE",
                    "Take that ranking from vppredict instead"),
        OPTION_TEXT("diff", &args->diff, "BASE..HEAD", "Fuzz this change of the project"),
        OPTION_TEXT("fail-on", &args->fail_on, "LIST",
                    "Exit with status 3 after any of: crash, new (a new bug), timeout, oom"),
        OPTION_LIST(
            "known", &args->known, "PATH",
            "The bugs of the campaigns or the fleet in this folder are not new; may be repeated"),
        OPTION_TEXT("call", &args->call, "NAME",
                    "Tasks with one name share one budget, whenever they start (default: Slurm's "
                    "job array)"),
        OPTION_TEXT("html", &args->html, "FILE", "Write the report here too"),
        CPU_COST_OPTIONS(&args->cpu_cost),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries,
                     .output_help =
                         "Keep corpora, bugs and reports in this folder, from call to call",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};

    if (!cli_parse(cli, &syntax, error))
        return false;
    if (!cli->output || g_str_equal(cli->output, "-") || !args->budget)
        return misuse(error, "name a folder with -o, and the CPU time with --budget");
    return true;
}

/* NULL for a call without a name. */
static const char *call_name(const Arguments *args)
{
    const char *name = args->call;
    if (!name)
        name = g_getenv("SLURM_ARRAY_JOB_ID");
    return name && *name ? name : NULL;
}

static bool read_options(Cli *cli, Arguments *args, Fleet *fleet, GError **error)
{
    size_t policy = POLICY_FORECAST;
    if (!cli_positive_duration("--budget", args->budget, &fleet->budget_s, error))
        return false;
    if (!cli_positive_duration("--worth", args->worth, &fleet->sharing.worth_s, error))
        return false;
    if (!cli_choice("--policy", args->policy, POLICY_WORDS, &policy, error))
        return false;

    fleet->sharing.policy = (Policy)policy;
    fleet->jobs = cli->jobs;
    fleet->diff = args->diff;
    fleet->call = call_name(args);
    if (!cli->quiet && isatty(STDERR_FILENO))
        fleet->on_progress = progress_show;

    return cpu_cost_parse(&args->cpu_cost, error);
}

static const char *project_root(const Arguments *args)
{
    return args->project ? args->project : ".";
}

/* A failure costs only the ranking. */
static Predictions *rank_project(Cli *cli, const char *root, const char *folder)
{
    g_autoptr(GError) error = NULL;
    Predictions *predictions = fleet_project_rank(root, folder, &error);
    if (!predictions)
        warning_add(cli->warnings, "%s: cannot be ranked, so risks are left out: %s", root,
                    error->message);
    return predictions;
}

/* Takes over `content`. */
static bool write_file(const Fleet *fleet, const char *name, GString *content, GError **error)
{
    g_autoptr(GString) owned = content;
    return file_write_below(fleet->folder, name, owned, error);
}

static bool write_reports(Cli *cli, const Arguments *args, const Fleet *fleet, const json_t *result,
                          GError **error)
{
    /* An earlier call's table of changes must not pass for this one's. */
    if (!fleet->changes) {
        g_autofree char *path = g_build_filename(fleet->folder, CHANGES_FILE, NULL);
        unlink(path);
    }

    GString *json = json_counts_to_text(result, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    if (!write_file(fleet, RESULT_FILE, json, error))
        return false;
    if (!write_file(fleet, "fleet.csv", fleet_table(result), error))
        return false;
    if (fleet->changes && !write_file(fleet, CHANGES_FILE, fleet_changes_table(result), error))
        return false;

    if (!write_file(fleet, "report.html", fleet_page(result), error))
        return false;
    if (!write_file(fleet, "summary.md", fleet_markdown(result), error))
        return false;
    if (!write_file(fleet, "bugs.sarif", fleet_sarif(result, project_root(args)), error))
        return false;
    if (args->html && !cli_write(cli, args->html, fleet_page(result), error))
        return false;

    cli_note(cli, "Wrote %s: see its report.html", cli->output);
    return true;
}

static void show_saving(Cli *cli, const Fleet *fleet, const json_t *result, const CpuCost *cpu_cost)
{
    double saved_s = fleet_saved_s(fleet, result);
    if (saved_s == 0)
        return;

    g_autofree char *saving = cpu_cost_saving_text(cpu_cost, saved_s);
    cli_say(cli, "The rest of the budget was not worth spending. That saves %s.", saving);
}

static bool run_and_report(Cli *cli, const Arguments *args, const Fleet *fleet, GHashTable *known,
                           GError **error)
{
    g_autoptr(Predictions) predictions = NULL;
    if (args->predictions) {
        predictions = predictions_load(args->predictions, error);
        if (!predictions)
            return false;
    }

    unsigned fail_on = 0;
    if (!fail_on_parse(args->fail_on, &fail_on, error))
        return false;

    g_autoptr(json_t) state = fleet_run(fleet, cli->warnings, error);
    if (!state)
        return false;

    /* Only the last task writes, so that none replaces a later report by its own. */
    bool is_last = !json_is_true(json_at(state, "call.others_go_on"));
    if (is_last && !predictions && (args->project || args->diff))
        predictions = rank_project(cli, project_root(args), fleet->folder);

    g_autoptr(json_t) result = fleet_result(fleet, state, known, predictions);
    if (predictions && json_is_false(json_at(result, "matches_predictions")))
        warning_add(cli->warnings, "%s: names none of the functions that the targets reach",
                    predictions->path);

    cli->status_folder = cli->output;
    fleet_show(cli, result, cli->output);
    show_saving(cli, fleet, result, &args->cpu_cost);
    fail_on_apply(cli, result, fail_on);
    if (is_last && !write_reports(cli, args, fleet, result, error))
        return false;
    return fleet_result_check(state, result, error);
}

static GArray *load_changes(Cli *cli, const Arguments *args, GError **error)
{
    GArray *changes = changes_of_range(project_root(args), args->diff, error);
    if (changes && !changes->len)
        warning_add(cli->warnings,
                    "--diff %s: changes no C or C++ function, so no target comes first",
                    args->diff);
    return changes;
}

bool run_fleet(Cli *cli, GError **error)
{
    Arguments args = {0};
    Forecaster forecaster;
    Fleet fleet = {.sharing = {.forecaster = &forecaster}};
    if (!parse_arguments(cli, &args, error))
        return false;
    if (!read_options(cli, &args, &fleet, error))
        return false;

    if (!forecaster_load(args.forecast, &forecaster, error))
        return false;
    if (args.project && !g_file_test(args.project, G_FILE_TEST_IS_DIR))
        return fail(error, "--project %s: is no folder", args.project);

    g_autoptr(GHashTable) known = string_map_new(NULL);
    for (char **path = args.known; path && *path; path++)
        if (!known_add_named(known, *path, NULL, cli->warnings, error))
            return false;

    g_autoptr(GArray) changes = NULL;
    if (args.diff) {
        changes = load_changes(cli, &args, error);
        if (!changes)
            return false;
    }

    g_autofree char *folder = g_canonicalize_filename(cli->output, NULL);
    g_autoptr(GPtrArray) harnesses = harnesses_find(cli->operands, cli->warnings, error);
    if (!harnesses)
        return false;

    fleet.folder = folder;
    fleet.harnesses = harnesses;
    fleet.changes = changes;
    return run_and_report(cli, &args, &fleet, known, error);
}
