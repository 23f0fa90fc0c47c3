#include "fuzz/campaign/options.h"

#include "base/text.h"
#include "stopping/timeline/discover.h"

#include <math.h>

#define SHORTEST_DEFAULT_STALL_S 5
#define LONGEST_DEFAULT_STALL_S 600
#define SHORTEST_DEFAULT_START_S 10
#define SHORTEST_DEFAULT_STALL_SAMPLES 2

void options_tell(const RunOptions *options, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    if (options->on_message)
        options->on_message(text, options->data);
}

bool options_stop_early(const RunOptions *options)
{
    return options->rule || options->worth_s > 0;
}

static char *subject_of(const RunOptions *options, GError **error)
{
    g_autoptr(Source) names = source_of_own_trial(options->folder, error);
    if (!names)
        return NULL;
    return g_strdup(options->subject ? options->subject : names->subject);
}

double options_cutoff(const RunOptions *options)
{
    if (!options->rule)
        return NAN;

    g_autofree char *subject = subject_of(options, NULL);
    if (!subject)
        return NAN;
    return rule_cutoff(options->rule, subject);
}

bool options_criterion(const RunOptions *options, Criterion *criterion, GError **error)
{
    g_autofree char *subject = subject_of(options, error);
    if (!subject)
        return false;

    *criterion = options->rule ? *rule_criterion(options->rule, subject) : (Criterion){0};
    criterion->worth_s = options->worth_s;
    criterion->forecaster = options->forecaster;

    if (criterion->measure == MEASURE_VULNERABLE && !options->predictions)
        return fail(error, "the measure vulnerable needs --predictions");
    return true;
}

double options_stall_s(const RunOptions *options, const Criterion *criterion, bool has_begun)
{
    if (!isnan(options->stall_s))
        return options->stall_s;

    double window_s = criterion->window_s > 0 ? criterion->window_s : INFINITY;
    double shortest_s = has_begun ? SHORTEST_DEFAULT_STALL_S : SHORTEST_DEFAULT_START_S;
    double stall_s = CLAMP(MIN(window_s, options->max_time_s), shortest_s, LONGEST_DEFAULT_STALL_S);

    double samples_s = MIN(SHORTEST_DEFAULT_STALL_SAMPLES * options->sample_s, options->max_time_s);
    return MAX(stall_s, samples_s);
}

void options_fill_settings(const RunOptions *options, const Criterion *criterion,
                           CampaignSettings *settings)
{
    settings->max_time_s = options->max_time_s;
    settings->min_time_s = isnan(options->min_time_s) ? criterion->window_s : options->min_time_s;
    settings->min_inputs = options->min_inputs;
    settings->sample_s = options->sample_s;

    g_autofree char *text = options_stop_early(options) ? criterion_text(criterion) : NULL;
    text_set(&settings->criterion, text ? text : "none");
    if (options->subject)
        text_set(&settings->subject, options->subject);
}
