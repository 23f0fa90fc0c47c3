#include "cli/stopsim/loading.h"

#include <math.h>

#define MAX_SUBJECTS_TOLD 2

bool loading_bug_rule(const LoadingOptions *o, BugRule *rule, GError **error)
{
    *rule = o->rule ? o->rule->bug_rule : DEFAULT_BUG_RULE;
    rule->by_kind |= o->by_kind;
    return cli_count("--frames", o->frames, 1, MAX_BUG_FRAMES, &rule->frames, error);
}

TimeUnit time_unit_for(const GPtrArray *trials)
{
    double length_s = trials_longest_s(trials);
    return length_s >= 7200  ? (TimeUnit){"h", 3600}
           : length_s >= 480 ? (TimeUnit){"min", 60}
                             : (TimeUnit){"s", 1};
}

ShortText time_text(TimeUnit unit, double seconds)
{
    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%.*f %s", unit.seconds > 1, seconds / unit.seconds,
               unit.name);
    return text;
}

static void describe_trials(Cli *cli, const GPtrArray *paths, const GPtrArray *trials)
{
    g_autoptr(GHashTable) subjects = string_map_new(NULL);
    g_autoptr(GHashTable) fuzzers = string_map_new(NULL);
    size_t unknown = 0;
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        string_number(subjects, trial->subject);
        string_number(fuzzers, trial->fuzzer);
        unknown += !trial_knows_bugs(trial);
    }
    g_autofree char *names = strings_summary(paths, 3);
    cli_say(cli, "Read %s: trials: %u, of up to %s; subjects: %u; fuzzers: %u", names, trials->len,
            time_text(time_unit_for(trials), trials_longest_s(trials)).text,
            g_hash_table_size(subjects), g_hash_table_size(fuzzers));
    if (unknown < trials->len)
        cli_say(cli, "Bugs, counted once in each trial that found them: %.0f",
                trials_bugs(trials, 0, trials->len));
    if (unknown)
        cli_say(cli,
                "Bugs are unknown in %zu of %u trials; they need a crashes.csv that names reports "
                "or bugs",
                unknown, trials->len);
}

static void describe_measures(Cli *cli, const GPtrArray *trials, bool has_predictions)
{
    const char *needs[N_MEASURES] = {
        [MEASURE_CRASHES] = "a crashes.csv",
        [MEASURE_FUNCTIONS] = "coverage by block, with FuzzTastic's block metadata",
        [MEASURE_VULNERABLE] =
            has_predictions ? "functions that the predictions flag" : "functions and --predictions",
        [MEASURE_COVERAGE] = "coverage by block or edge"};
    for (Measure measure = 0; measure < N_MEASURES; measure++) {
        size_t having = trials_having(trials, 0, trials->len, measure);
        if (having < trials->len)
            cli_say(cli, "The measure %s is missing in %zu of %u trials; it needs %s",
                    measure_names[measure], trials->len - having, trials->len, needs[measure]);
    }
}

static double percent_of(size_t part, const Flagging *flagging)
{
    return 100.0 * (double)part / (double)flagging->functions;
}

static void sum_up_flaggings(Cli *cli, const GPtrArray *flaggings, size_t subjects)
{
    const Flagging *worst = flaggings->pdata[0];
    double least_flagged = 100, most_flagged = 0;

    for (guint i = 0; i < flaggings->len; i++) {
        const Flagging *f = flaggings->pdata[i];
        if (percent_of(f->matched, f) < percent_of(worst->matched, worst))
            worst = f;
        least_flagged = fmin(least_flagged, percent_of(f->flagged, f));
        most_flagged = fmax(most_flagged, percent_of(f->flagged, f));
    }

    cli_say(cli,
            "Read predictions for %zu subjects: they flag %.0f%% to %.0f%% of the functions that "
            "were compiled in, and name the fewest in %s (%.0f%%)",
            subjects, least_flagged, most_flagged, worst->subject,
            percent_of(worst->matched, worst));
}

/* 0 when each subject has a cutoff of its own to tell of. */
static size_t count_plain_subjects(const GPtrArray *flaggings)
{
    g_autoptr(GHashTable) subjects = string_map_new(NULL);

    for (guint i = 0; i < flaggings->len; i++) {
        const Flagging *f = flaggings->pdata[i];
        if (f->bug_functions)
            return 0;
        string_number(subjects, f->subject);
    }
    return g_hash_table_size(subjects);
}

static void describe_flaggings(Cli *cli, const Campaigns *campaigns, const char *path)
{
    size_t subjects = count_plain_subjects(campaigns->flaggings);
    if (subjects > MAX_SUBJECTS_TOLD) {
        sum_up_flaggings(cli, campaigns->flaggings, subjects);
        return;
    }

    for (guint i = 0; i < campaigns->flaggings->len; i++) {
        const Flagging *f = campaigns->flaggings->pdata[i],
                       *before = i ? campaigns->flaggings->pdata[i - 1] : NULL;
        if (before && g_str_equal(before->subject, f->subject) && before->matched == f->matched &&
            before->flagged == f->flagged)
            continue;
        cli_say(cli, "Read %s: it names %zu of the %zu functions of %s, and flags %zu", f->path,
                f->matched, f->functions, f->subject, f->flagged);

        g_autofree char *difference = flagging_difference(f->flagged, f->flagged_in_table);
        if (difference)
            cli_say(cli, "  %s", difference);
        if (f->bug_functions)
            cli_say(cli,
                    "  The cutoff %g flags 90%% of the %zu functions that crashed. This uses "
                    "knowledge of the bugs, which a live run lacks.",
                    f->cutoff, f->bug_functions);
    }
    if (path && !campaigns->flaggings->len)
        cli_say(cli, "%s is not used, since these campaigns name no functions", path);
}

Campaigns *loading_read(Cli *cli, const GPtrArray *paths, const LoadingOptions *o, GError **error)
{
    CampaignOptions options = {
        .cutoff = NAN, .cutoff_from_bugs = g_strcmp0(o->cutoff, "bugs") == 0, .jobs = cli->jobs};
    if (!loading_bug_rule(o, &options.bug_rule, error) ||
        !cli_share("--cutoff", options.cutoff_from_bugs ? NULL : o->cutoff, &options.cutoff, error))
        return NULL;
    if (o->rule && !o->cutoff) {
        options.cutoff = o->rule->cutoff;
        options.cutoffs = o->rule->cutoffs;
    }

    const char *path = predictions_path(o->predictions);
    if (o->cutoff && !path) {
        error_set(error, G_OPTION_ERROR, "--cutoff needs --predictions");
        return NULL;
    }
    g_autoptr(Predictions) predictions = path ? predictions_load(path, error) : NULL;
    options.predictions = predictions;
    options.use_stored_predictions = !o->predictions && !path;
    Campaigns *campaigns =
        !path || predictions ? campaigns_load(paths, &options, cli->warnings, error) : NULL;
    if (!campaigns)
        return NULL;
    describe_trials(cli, paths, campaigns->trials);
    describe_flaggings(cli, campaigns, path);
    if (!o->needs_only_bugs)
        describe_measures(cli, campaigns->trials, predictions);
    return campaigns;
}

/* A subject without a crash among them gets all its functions flagged. */
Campaigns *loading_read_again(Cli *cli, const LoadingOptions *o, const GPtrArray *seen,
                              GError **error)
{
    g_autoptr(Predictions) predictions = predictions_load(predictions_path(o->predictions), error);
    g_autoptr(GHashTable) cutoffs = string_map_new(g_free);
    CampaignOptions options = {.predictions = predictions, .cutoffs = cutoffs, .jobs = cli->jobs};
    if (!predictions || !loading_bug_rule(o, &options.bug_rule, error))
        return NULL;

    for (size_t i = 0; i < seen->len; i += trials_group_size(seen, i, false)) {
        const char *subject = ((Trial *)seen->pdata[i])->subject;
        double cutoff =
            fmax(flagging_cutoff_from_bugs(seen, predictions, subject, &(size_t){0}), 0);
        g_hash_table_insert(cutoffs, g_strdup(subject), g_memdup2(&cutoff, sizeof cutoff));
    }

    g_autoptr(GPtrArray) told_before = strings_new();
    return campaigns_load(cli->operands, &options, told_before, error);
}
