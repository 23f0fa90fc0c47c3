/* vpfuzz targets: maps findings, predictions or crashes to the blocks of a program. */
#include "cli/vpfuzz/commands.h"
#include "fuzz/binary/probes.h"
#include "fuzz/steer/sources.h"
#include "fuzz/steer/totals.h"
#include "fuzz/wrapper/compile.h"

#define DEFAULT_FINDINGS "findings.csv"

/* The options as they were typed; NULL for those that were not. */
typedef struct {
    char *findings, *predictions, *density, *tools;
    GStrv crashes;
} Arguments;

static bool parse_arguments(Cli *cli, Arguments *args, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_TEXT("findings", &args->findings, "FILE",
                    "Target the blocks that analyzers flag (default: findings.csv if present)"),
        OPTION_TEXT("predictions", &args->predictions, "FILE",
                    "Target flagged functions; beside --findings, score by probability (default "
                    "without findings: predictions.csv)"),
        OPTION_LIST(
            "crash", &args->crashes, "PATH",
            "Target the top five frames of a sanitizer log, or a folder of them; may repeat"),
        OPTION_TEXT(
            "density", &args->density, "WEIGHT",
            "Give flag density this part of the score, and consensus the rest (default: 0)"),
        OPTION_TEXT("tools", &args->tools, "N",
                    "How many analyzers ran (default: as many as have a finding)"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries,
                     .default_output = "targets.csv",
                     .output_help = "Write the targets here (default: targets.csv)",
                     .min_operands = 1,
                     .max_operands = 1};

    return cli_parse(cli, &syntax, error);
}

/* Without any source named, findings.csv is taken, or else predictions.csv. */
static bool choose_sources(Arguments *args, GError **error)
{
    if (args->findings || args->predictions || args->crashes)
        return true;

    if (g_file_test(DEFAULT_FINDINGS, G_FILE_TEST_EXISTS)) {
        args->findings = DEFAULT_FINDINGS;
        return true;
    }

    args->predictions = (char *)predictions_path(NULL);
    if (!args->predictions)
        return fail(error, "there is no findings.csv or predictions.csv; make one with vpfeat "
                           "findings or vppredict, or pass --crash");
    return true;
}

static void show_sources(Cli *cli, const Arguments *args)
{
    if (args->findings && args->predictions)
        cli_note(cli, "Read %s, with scores from %s", args->findings, args->predictions);
    else if (args->findings)
        cli_note(cli, "Read %s", args->findings);
    else if (args->predictions)
        cli_note(cli, "Read %s", args->predictions);
}

static bool gather_places(Cli *cli, Arguments *args, Places *places, GError **error)
{
    Scoring scoring = {0};
    if (!cli_share("--density", args->density, &scoring.density_weight, error))
        return false;
    if (!cli_count("--tools", args->tools, 1, G_MAXINT, &scoring.tools, error))
        return false;
    if (!choose_sources(args, error))
        return false;

    g_autoptr(Predictions) predictions = NULL;
    if (args->predictions) {
        predictions = predictions_load(args->predictions, error);
        if (!predictions)
            return false;
    }

    if (args->findings) {
        scoring.predictions = predictions;
        if (!places_from_findings(places, args->findings, &scoring, error))
            return false;
    } else if (predictions) {
        places_from_predictions(places, predictions);
    }
    show_sources(cli, args);

    for (char **path = args->crashes; path && *path; path++)
        if (!places_from_crashes(places, *path, error))
            return false;
    return true;
}

static char *statuses_text(const Places *places)
{
    GString *text = g_string_new(NULL);

    for (PlaceStatus status = 0; status < N_PLACE_STATUSES; status++) {
        g_autoptr(GPtrArray) with_status = places_with_status(places, status);
        if (text->len)
            g_string_append(text, ", ");
        g_string_append_printf(text, "%u %s", with_status->len, place_status_names[status]);
    }
    return g_string_free(text, false);
}

static bool write_places(Cli *cli, const Places *places, const CoverageMap *needed,
                         const CoverageMap *present, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(cli->output, NULL);
    if (!cli_write(cli, cli->output, places_table(places), error))
        return false;

    /* The list of probes, for vpfuzz cc, lies beside the places, if those went to a file. */
    if (!g_file_test(cli->output, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *list = g_strconcat(cli->output, PROBE_LIST_SUFFIX, NULL);
    if (!cli_write(cli, list, coverage_map_table(needed), error))
        return false;

    size_t missing = places_count_missing_probes(needed, present);
    if (missing)
        cli_say(cli,
                "%zu of these blocks have no probe yet: build again from clean, with " ENV_TARGETS
                "=%s set",
                missing, absolute);
    else
        cli_say(cli, "Next, vpfuzz run --targets %s steers a fuzzer at them.", cli->output);
    return true;
}

bool run_targets(Cli *cli, GError **error)
{
    Arguments args = {0};
    if (!parse_arguments(cli, &args, error))
        return false;

    const char *program = cli->operands->pdata[0];
    g_autoptr(CoverageMap) present = coverage_map_new();
    g_autoptr(FlowGraph) graph = NULL;
    if (!binary_read_probes(program, present, &graph, error))
        return false;

    g_autoptr(Places) places = places_new(graph);
    if (!gather_places(cli, &args, places, error))
        return false;

    g_autoptr(GPtrArray) mapped = places_with_status(places, PLACE_MAPPED);
    g_autofree char *statuses = statuses_text(places);
    if (!mapped->len)
        return fail(
            error,
            "%s: no target is mapped (%s); are they of this program, and is it linked statically?",
            program, statuses);

    g_autoptr(Distances) distances = places_distances(places, mapped);
    cli_note(cli, "Read %s: %u functions, %u blocks", program, graph->functions->len,
             graph->blocks->len);
    cli_say(cli, "Targets: %s; deviation blocks: %u, with %zu distances", statuses,
            distances->deviations->len, places_count_distances(distances));

    g_autoptr(CoverageMap) needed = places_probes(graph, mapped, distances);
    return write_places(cli, places, needed, present, error);
}
