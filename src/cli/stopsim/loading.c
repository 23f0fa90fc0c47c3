#include "cli/stopsim/loading.h"

#include "cli/stopsim/loading_summary.h"

#include <math.h>

bool loading_bug_rule(const LoadingOptions *loading, BugRule *bug_rule, GError **error)
{
    *bug_rule = loading->rule ? loading->rule->bug_rule : DEFAULT_BUG_RULE;
    if (loading->by_kind)
        bug_rule->by_kind = true;
    if (loading->by_kind && !bug_rule->frames)
        bug_rule->frames = PAPER_BUG_FRAMES;

    return cli_count("--frames", loading->frames, 1, MAX_BUG_FRAMES, &bug_rule->frames, error);
}

bool loading_cutoff_is_from_bugs(const LoadingOptions *loading)
{
    return g_strcmp0(loading->cutoff, "bugs") == 0;
}

static bool parse_cutoff(const LoadingOptions *loading, CampaignOptions *options, GError **error)
{
    if (loading_cutoff_is_from_bugs(loading)) {
        options->cutoff_from_bugs = true;
        return true;
    }
    if (loading->cutoff)
        return cli_share("--cutoff", loading->cutoff, &options->cutoff, error);

    if (loading->rule) {
        options->cutoff = loading->rule->cutoff;
        options->cutoffs = loading->rule->cutoffs;
    }
    return true;
}

Campaigns *loading_read(Cli *cli, const LoadingOptions *loading, GError **error)
{
    CampaignOptions options = {.cutoff = NAN, .jobs = cli->jobs};
    if (!loading_bug_rule(loading, &options.bug_rule, error))
        return NULL;
    if (!parse_cutoff(loading, &options, error))
        return NULL;

    const char *path = predictions_path(loading->predictions);
    if (loading->cutoff && !path) {
        error_set(error, G_OPTION_ERROR, "--cutoff needs --predictions");
        return NULL;
    }

    g_autoptr(Predictions) predictions = NULL;
    if (path) {
        predictions = predictions_load(path, error);
        if (!predictions)
            return NULL;
    }
    options.predictions = predictions;
    options.use_stored_predictions = !loading->predictions && !path;

    Campaigns *campaigns = campaigns_load(cli->operands, &options, cli->warnings, error);
    if (!campaigns)
        return NULL;

    show_loaded_trials(cli, campaigns->trials);
    show_flaggings(cli, campaigns->flaggings, path);
    if (!loading->needs_only_bugs)
        show_missing_measures(cli, campaigns->trials, predictions != NULL);
    return campaigns;
}
