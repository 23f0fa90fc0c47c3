#include "binary/probes.h"
#include "cli/vpfuzz/commands.h"
#include "ir/compile.h"
#include "targets/sources.h"

typedef struct {
    char *findings, *predictions, *density, *tools;
    GStrv crashes;
} Options;

static bool gather_targets(Cli *cli, Options *o, Targets *targets, GError **error)
{
    Scoring scoring = {0};
    if (!cli_share("--density", o->density, &scoring.density_weight, error) ||
        !cli_count("--tools", o->tools, 1, G_MAXINT, &scoring.tools, error))
        return false;
    bool is_unsaid = !o->findings && !o->predictions && !o->crashes;
    if (is_unsaid && g_file_test("findings.csv", G_FILE_TEST_EXISTS))
        o->findings = "findings.csv";
    else if (is_unsaid)
        o->predictions = (char *)predictions_path(NULL);
    if (!o->findings && !o->predictions && !o->crashes)
        return fail(error, "there is no findings.csv or predictions.csv; make one with vpfeat "
                           "findings or vppredict, or pass --crash");
    g_autoptr(Predictions) predictions =
        o->predictions ? predictions_load(o->predictions, error) : NULL;
    scoring.predictions = predictions;
    if ((o->predictions && !predictions) ||
        (o->findings && !targets_from_findings(targets, o->findings, &scoring, error)))
        return false;
    if (predictions && !o->findings)
        targets_from_predictions(targets, predictions);
    if (o->findings || predictions)
        cli_say(cli, "Read %s%s%s", o->findings ? o->findings : "",
                o->findings && predictions ? ", with scores from " : "",
                predictions ? o->predictions : "");
    for (char **path = o->crashes; path && *path; path++)
        if (!targets_from_crashes(targets, *path, error))
            return false;
    return true;
}

static char *count_statuses(const Targets *targets)
{
    GString *text = g_string_new(NULL);
    for (TargetStatus status = 0; status < N_TARGET_STATUSES; status++) {
        g_autoptr(GPtrArray) some = targets_with_status(targets, status);
        g_string_append_printf(text, "%s%u %s", status ? ", " : "", some->len,
                               target_status_names[status]);
    }
    return g_string_free(text, false);
}

/* The list of probes lies beside the targets, for vpfuzz cc. */
static bool write_targets(Cli *cli, const Targets *targets, const CoverageMap *needed,
                          const CoverageMap *present, GError **error)
{
    size_t missing = 0;
    for (guint i = 0; i < needed->probes->len; i++) {
        const Probe *probe = needed->probes->pdata[i];
        missing += !coverage_map_find(present, probe->file, probe->function, probe->block);
    }
    g_autofree char *list = g_strconcat(cli->output, PROBE_LIST_SUFFIX, NULL),
                    *absolute = g_canonicalize_filename(cli->output, NULL);
    if (!cli_write(cli, cli->output, targets_table(targets), error))
        return false;
    if (!g_file_test(cli->output, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!cli_write(cli, list, coverage_map_table(needed), error))
        return false;
    if (missing)
        cli_say(cli,
                "%zu of these blocks have no probe yet: build again from clean, with " ENV_TARGETS
                "=%s set",
                missing, absolute);
    return true;
}

bool run_targets(Cli *cli, GError **error)
{
    Options o = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT("findings", &o.findings, "FILE",
                    "Target the blocks that analyzers flag (default: findings.csv if present)"),
        OPTION_TEXT("predictions", &o.predictions, "FILE",
                    "Target flagged functions; beside --findings, score by probability (default "
                    "without findings: predictions.csv)"),
        OPTION_LIST(
            "crash", &o.crashes, "PATH",
            "Target the top five frames of a sanitizer log, or a folder of them; may repeat"),
        OPTION_TEXT(
            "density", &o.density, "WEIGHT",
            "Give flag density this part of the score, and consensus the rest (default: 0)"),
        OPTION_TEXT("tools", &o.tools, "N",
                    "How many analyzers ran (default: as many as have a finding)"),
        G_OPTION_ENTRY_NULL};
    g_autoptr(CoverageMap) present = coverage_map_new();
    g_autoptr(FlowGraph) graph = NULL;
    if (!cli_parse(cli,
                   &(Syntax){options, NULL, "targets.csv",
                             "Write the targets here (default: targets.csv)", 1, .max_operands = 1},
                   error) ||
        !binary_read(cli->operands->pdata[0], present, &graph, error))
        return false;
    const char *program = cli->operands->pdata[0];
    g_autoptr(Targets) targets = targets_new(graph);
    if (!gather_targets(cli, &o, targets, error))
        return false;
    g_autoptr(GPtrArray) mapped = targets_with_status(targets, TARGET_MAPPED);
    g_autofree char *counts = count_statuses(targets);
    if (!mapped->len)
        return fail(
            error,
            "%s: no target is mapped (%s); are they of this program, and is it linked statically?",
            program, counts);
    g_autoptr(Distances) distances = targets_distances(targets, mapped);
    size_t pairs = 0;
    for (guint i = 0; i < mapped->len; i++)
        pairs += ((GArray *)distances->by_target->pdata[i])->len;
    cli_say(cli, "Read %s: %u functions, %u blocks", program, graph->functions->len,
            graph->blocks->len);
    cli_say(cli, "Targets: %s; deviation blocks: %u, with %zu distances", counts,
            distances->deviations->len, pairs);
    g_autoptr(CoverageMap) needed = targets_probes(graph, mapped, distances);
    return write_targets(cli, targets, needed, present, error);
}
