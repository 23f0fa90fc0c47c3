#include "fleet/fleet.h"
#include "base/process.h"
#include "base/progress.h"
#include "campaign/settings.h"
#include "cli/vpfuzz/commands.h"
#include "cli/vpfuzz/fleet_report.h"
#include "cli/vpfuzz/outcome.h"
#include "cli/worth.h"
#include "fleet/result.h"
#include "fleet/tables.h"
#include "forecast/forecast_file.h"
#include "triage/known.h"

#include <unistd.h>

#define RANKING_LIMIT_S 3600

typedef struct {
    char *budget, *policy, *worth, *forecast, *project, *predictions, *diff, *fail_on, *html, *call;
    GStrv known;
    Tariff tariff;
} Options;

static bool parse_options(Cli *cli, Options *o, Fleet *fleet, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_TEXT("budget", &o->budget, "DURATION",
                    "The CPU time of this call, over all targets"),
        OPTION_TEXT(
            "policy", &o->policy, "NAME",
            "forecast gives time where the next bug is cheapest; or equal (default: forecast)"),
        OPTION_TEXT("worth", &o->worth, "DURATION",
                    "Leave a target once its next bug is expected to cost more CPU time than this"),
        FORECAST_OPTION(&o->forecast),
        OPTION_TEXT("project", &o->project, "DIR",
                    "The source, for --diff and to rank what is not reached"),
        OPTION_TEXT("predictions", &o->predictions, "FILE",
                    "Take that ranking from vppredict instead"),
        OPTION_TEXT("diff", &o->diff, "BASE..HEAD", "Fuzz this change of the project"),
        OPTION_TEXT("fail-on", &o->fail_on, "LIST",
                    "Exit with status 3 after any of: crash, new (a new bug), timeout, oom"),
        OPTION_LIST(
            "known", &o->known, "PATH",
            "The bugs of the campaigns or the fleet in this folder are not new; may be repeated"),
        OPTION_TEXT("call", &o->call, "NAME",
                    "Tasks with one name share one budget, whenever they start (default: Slurm's "
                    "job array)"),
        OPTION_TEXT("html", &o->html, "FILE", "Write the report here too"),
        TARIFF_OPTIONS(&o->tariff),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = options,
                     .output_help =
                         "Keep corpora, bugs and reports in this folder, from call to call",
                     .min_operands = 1,
                     .max_operands = G_MAXSIZE};
    if (!cli_parse(cli, &syntax, error))
        return false;
    if (!cli->output || g_str_equal(cli->output, "-") || !o->budget)
        return misuse(error, "name a folder with -o, and the CPU time with --budget");

    size_t policy = POLICY_FORECAST;
    if (!cli_span("--budget", o->budget, &fleet->budget_s, error) ||
        !cli_span("--worth", o->worth, &fleet->sharing.worth_s, error) ||
        !cli_choice("--policy", o->policy, POLICY_WORDS, &policy, error))
        return false;

    fleet->sharing.policy = (Policy)policy;
    fleet->jobs = cli->jobs;
    fleet->diff = o->diff;
    fleet->call = o->call ? o->call : g_getenv("SLURM_ARRAY_JOB_ID");
    if (fleet->call && !*fleet->call)
        fleet->call = NULL;
    fleet->on_progress = cli->quiet || !isatty(STDERR_FILENO) ? NULL : progress_show;
    return tariff_parse(&o->tariff, error);
}

static bool run_sibling(const char *const *words, GError **error)
{
    g_autofree char *relative = g_build_filename("../../bin", words[0], NULL);
    g_auto(GStrv) argv = g_strdupv((char **)words);
    g_free(argv[0]);
    argv[0] = bundled_path(relative);

    g_autoptr(GString) output = process_run((const char **)argv, NULL, RANKING_LIMIT_S, error);
    return output != NULL;
}

/* In other processes, so that this one loads no compiler. A failure costs only the ranking. */
static Predictions *rank_project(Cli *cli, const char *project, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *root = g_canonicalize_filename(project, NULL);
    g_autofree char *features = g_build_filename(folder, "features.csv", NULL);
    g_autofree char *path = g_build_filename(folder, PREDICTIONS_FILE, NULL);
    const char *extract[] = {"vpfeat", "extract", root,      "--analyzers", "none",
                             "-o",     features,  "--quiet", NULL};
    const char *predict[] = {"vppredict", features, "--model", "default",
                             "-o",        path,     "--quiet", NULL};

    Predictions *predictions = run_sibling(extract, &error) && run_sibling(predict, &error)
                                   ? predictions_load(path, &error)
                                   : NULL;
    if (!predictions)
        warning_add(cli->warnings, "%s: cannot be ranked, so risks are left out: %s", project,
                    error->message);
    return predictions;
}

/* Takes over `content`. */
static bool write_part(const Fleet *fleet, const char *name, GString *content, GError **error)
{
    g_autoptr(GString) owned = content;
    return file_write_below(fleet->folder, name, owned, error);
}

static bool write_reports(Cli *cli, const Options *o, const Fleet *fleet, const json_t *result,
                          GError **error)
{
    g_autofree char *changes = g_build_filename(fleet->folder, "changes.csv", NULL);
    if (!fleet->changes)
        unlink(changes);

    return write_part(fleet, RESULT_FILE,
                      json_to_text(result, JSON_INDENT(1) | JSON_REAL_PRECISION(10)), error) &&
           write_part(fleet, "fleet.csv", fleet_table(result), error) &&
           (!fleet->changes ||
            write_part(fleet, "changes.csv", fleet_changes_table(result), error)) &&
           write_part(fleet, "report.html", fleet_page(result, "Fuzzing"), error) &&
           write_part(fleet, "summary.md", fleet_markdown(result), error) &&
           write_part(fleet, "bugs.sarif", fleet_sarif(result, o->project ? o->project : "."),
                      error) &&
           (!o->html || cli_write(cli, o->html, fleet_page(result, "Fuzzing"), error));
}

static void show_saving(Cli *cli, const Fleet *fleet, const json_t *result, const Tariff *tariff)
{
    double left_s = fleet->budget_s - json_number_at(result, "cpu_s");
    if (fleet->sharing.worth_s == 0 || left_s < 0.05 * fleet->budget_s ||
        json_is_true(json_at(result, "interrupted")) ||
        json_is_true(json_at(result, "others_go_on")))
        return;

    g_autofree char *saving = tariff_saving_text(tariff, left_s);
    cli_say(cli, "The rest of the budget was not worth spending. That saves %s.", saving);
}

static bool check_targets(const json_t *state, const json_t *result, GError **error)
{
    const json_t *targets = json_at(result, "targets");
    g_autoptr(GPtrArray) failures = strings_new();

    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (g_str_equal(json_text_at(target, "state"), "failed"))
            warning_add(failures, "%s (%s)", json_text_at(target, "target"),
                        json_text_at(target, "note"));
    }

    g_autofree char *names = strings_summary(failures, 5);
    if (*json_text_at(state, "call.failure"))
        return fail(error, "%s", json_text_at(state, "call.failure"));
    return !failures->len || fail(error, "could not be fuzzed: %s", names);
}

static bool run_call(Cli *cli, const Options *o, const Fleet *fleet, GHashTable *known,
                     GError **error)
{
    unsigned fail_on = 0;
    g_autoptr(Predictions) predictions =
        o->predictions ? predictions_load(o->predictions, error) : NULL;
    if ((o->predictions && !predictions) || !fail_on_parse(o->fail_on, &fail_on, error))
        return false;

    g_autoptr(json_t) state = fleet_run(fleet, cli->warnings, error);
    if (!state)
        return false;

    /* Only the last task writes, so that none replaces a later report by its own. */
    bool is_last = !json_is_true(json_at(state, "call.others_go_on"));
    if (is_last && !predictions && (o->project || o->diff))
        predictions = rank_project(cli, o->project ? o->project : ".", fleet->folder);

    g_autoptr(json_t) result = fleet_result(fleet, state, known, predictions);
    if (predictions && json_is_false(json_at(result, "matches_predictions")))
        warning_add(cli->warnings, "%s: names none of the functions that the targets reach",
                    predictions->path);

    fleet_show(cli, result, cli->output);
    show_saving(cli, fleet, result, &o->tariff);
    fail_on_apply(cli, result, fail_on);
    if (is_last && !write_reports(cli, o, fleet, result, error))
        return false;

    if (is_last)
        cli_say(cli, "Wrote %s: see its report.html", cli->output);
    return check_targets(state, result, error);
}

bool run_fleet(Cli *cli, GError **error)
{
    Options o = {0};
    Forecaster forecaster;
    Fleet fleet = {.sharing = {.forecaster = &forecaster}};
    if (!parse_options(cli, &o, &fleet, error) || !forecaster_load(o.forecast, &forecaster, error))
        return false;
    if (o.project && !g_file_test(o.project, G_FILE_TEST_IS_DIR))
        return fail(error, "--project %s: is no folder", o.project);

    g_autoptr(GHashTable) known = string_map_new(NULL);
    for (char **path = o.known; path && *path; path++)
        if (!known_add_named(known, *path, NULL, cli->warnings, error))
            return false;

    g_autoptr(GArray) changes =
        o.diff ? changes_of_range(o.project ? o.project : ".", o.diff, error) : NULL;
    if (o.diff && !changes)
        return false;
    if (changes && !changes->len)
        warning_add(cli->warnings,
                    "--diff %s: changes no C or C++ function, so no target comes first", o.diff);

    g_autofree char *folder = g_canonicalize_filename(cli->output, NULL);
    g_autoptr(GPtrArray) harnesses = harnesses_find(cli->operands, cli->warnings, error);
    fleet.folder = folder;
    fleet.harnesses = harnesses;
    fleet.changes = changes;
    return harnesses && run_call(cli, &o, &fleet, known, error);
}
