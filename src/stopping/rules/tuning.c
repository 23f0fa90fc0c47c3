#include "stopping/rules/tuning.h"

#include "base/text.h"
#include "stopping/rules/completion.h"

#include <math.h>

static GPtrArray *completed_trials(const Campaigns *campaigns, double length_s)
{
    g_autoptr(GPtrArray) trials = trials_knowing_bugs(campaigns->trials);
    completion_plan(trials, length_s);
    return completion_apply(trials);
}

static bool check_trials(const GPtrArray *trials, const char *path, GError **error)
{
    if (!trials->len)
        return fail(error,
                    "%s: the bugs of every trial are unknown, so there is nothing to tune for; add "
                    "a crashes.csv with reports or bug ids",
                    path);

    for (Measure measure = 0; measure < N_MEASURES; measure++)
        if (trials_having(trials, 0, trials->len, measure) == trials->len)
            return true;

    return fail(error, "%s: the trials have no measure in common; tune on campaigns of one kind",
                path);
}

static void record_power_laws(Rule *rule, const GPtrArray *trials)
{
    g_autoptr(GArray) laws = power_laws_fit(trials);
    size_t subject = 0;

    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const Trial *trial = trials->pdata[i];
        const PowerLaw *law = &g_array_index(laws, PowerLaw, subject);
        g_hash_table_insert(rule->laws, g_strdup(trial->subject), g_memdup2(law, sizeof *law));
        subject++;
    }
}

static void record_unit(Rule *rule, const GPtrArray *trials, GPtrArray *warnings)
{
    const Trial *first = trials->pdata[0];
    rule->unit = first->unit;

    for (guint i = 1; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        if (trial->unit != rule->unit && trial_has(trial, MEASURE_COVERAGE))
            warning_add(warnings, "some trials count %s as coverage and others %s",
                        unit_names[rule->unit], unit_names[trial->unit]);
    }
}

/* NaN when no cutoff was used. */
static double lowest_cutoff(const GPtrArray *flaggings)
{
    double lowest = NAN;

    for (guint i = 0; i < flaggings->len; i++) {
        const Flagging *flagging = flaggings->pdata[i];
        lowest = fmin(lowest, flagging->cutoff);
    }
    return lowest;
}

/* A subject that was never seen gets the lowest cutoff of those that were. */
static void record_cutoffs(Rule *rule, const GPtrArray *flaggings)
{
    rule->cutoff = lowest_cutoff(flaggings);

    for (guint i = 0; i < flaggings->len; i++) {
        const Flagging *flagging = flaggings->pdata[i];
        if (flagging->bug_functions)
            g_hash_table_insert(rule->cutoffs, g_strdup(flagging->subject),
                                g_memdup2(&flagging->cutoff, sizeof flagging->cutoff));
    }
}

Tuning *tuning_new(const TuningInput *input, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) trials = completed_trials(input->campaigns, input->length_s);
    if (!check_trials(trials, input->paths->pdata[0], error))
        return NULL;

    Rule *rule = tune_rule(trials, &input->options);
    record_power_laws(rule, trials);
    record_unit(rule, trials, warnings);
    record_cutoffs(rule, input->campaigns->flaggings);
    rule->bug_rule = input->bug_rule;

    Tuning *tuning = g_new(Tuning, 1);
    *tuning = (Tuning){.input = input,
                       .trials = g_steal_pointer(&trials),
                       .rule = rule,
                       .lowest_cutoffs = {NAN, NAN}};
    return tuning;
}

void tuning_free(Tuning *tuning)
{
    if (!tuning)
        return;

    for (size_t half = 0; half < N_HALVES; half++)
        g_clear_pointer(&tuning->trials_for_half[half], g_ptr_array_unref);
    g_free(tuning->held_out_stops);
    g_free(tuning->stops);
    rule_free(tuning->rule);
    g_ptr_array_unref(tuning->trials);
    g_free(tuning);
}

/* Subject -> double, as in Green Fuzzing, section 4.3.4. A subject without a crash among these
 * trials gets 0, which flags all its functions. */
static GHashTable *cutoffs_from_bugs(const GPtrArray *trials, const Predictions *predictions)
{
    GHashTable *cutoffs = string_map_new(g_free);

    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const Trial *trial = trials->pdata[i];
        size_t bug_functions;
        double cutoff =
            flagging_cutoff_from_bugs(trials, predictions, trial->subject, &bug_functions);

        cutoff = fmax(cutoff, 0);
        g_hash_table_insert(cutoffs, g_strdup(trial->subject), g_memdup2(&cutoff, sizeof cutoff));
    }
    return cutoffs;
}

/* Loads all the campaigns again, with the cutoffs that the bugs of one half alone give. */
static Campaigns *reload_for_half(const TuningInput *input, size_t half, GError **error)
{
    g_autoptr(Predictions) predictions = predictions_load(input->refit_cutoffs_from, error);
    if (!predictions)
        return NULL;

    g_autoptr(GPtrArray) trials = trials_knowing_bugs(input->campaigns->trials);
    g_autoptr(GPtrArray) training = tune_half(trials, half);
    g_autoptr(GHashTable) cutoffs = cutoffs_from_bugs(training, predictions);

    CampaignOptions options = {.predictions = predictions,
                               .cutoff = 0, /* for a subject that the half lacks */
                               .cutoffs = cutoffs,
                               .bug_rule = input->bug_rule,
                               .jobs = input->options.jobs};
    g_autoptr(GPtrArray) repeated_warnings = strings_new();
    return campaigns_load(input->paths, &options, repeated_warnings, error);
}

/* A cutoff from the bugs is fitted too, so each half must choose its own. */
static bool measure_for_half(Tuning *tuning, size_t half, GError **error)
{
    const TuningInput *input = tuning->input;
    if (!input->refit_cutoffs_from) {
        tuning->trials_for_half[half] = completed_trials(input->campaigns, input->length_s);
        return true;
    }

    g_autoptr(Campaigns) campaigns = reload_for_half(input, half, error);
    if (!campaigns)
        return false;

    tuning->lowest_cutoffs[half] = lowest_cutoff(campaigns->flaggings);
    tuning->trials_for_half[half] = completed_trials(campaigns, input->length_s);
    return true;
}

bool tuning_evaluate(Tuning *tuning, GError **error)
{
    const GPtrArray *trials = tuning->trials;
    const TuneOptions *options = &tuning->input->options;

    for (size_t half = 0; half < N_HALVES; half++)
        if (!measure_for_half(tuning, half, error))
            return false;

    tuning->held_out_stops =
        tune_held_out(tuning->trials_for_half[0], tuning->trials_for_half[1], options);
    tuning->stops = tune_stops(trials, tuning->rule);
    if (trials_bugs(trials, 0, trials->len) == 0)
        return true;

    tuning->in_sample = evaluate_stops(trials, tuning->stops, false, options->jobs);
    if (tuning->held_out_stops)
        tuning->held_out = evaluate_stops(trials, tuning->held_out_stops, true, options->jobs);
    return true;
}
