#include "fuzz/campaign/sampler.h"

#include "base/files.h"

#include <math.h>
#include <unistd.h>

/* The step of the times in a campaign's files. */
#define MILLISECOND_S 0.001

Sampler *sampler_new(const RunOptions *options, const Criterion *criterion, Ledger *ledger,
                     Counts *counts, const CoverageMap *run, GError **error)
{
    BugRule bug_rule = options->rule ? options->rule->bug_rule : DEFAULT_BUG_RULE;
    RecordOptions recording = {.subject = options->subject,
                               .predictions = options->predictions,
                               .cutoff = options_cutoff(options),
                               .bug_rule = bug_rule};

    g_autoptr(Sampler) sampler = g_new(Sampler, 1);
    *sampler = (Sampler){.options = options,
                         .record = record_load(options->folder, recording, ledger, error),
                         .ledger = ledger,
                         .counts = counts,
                         .stopper = {.criterion = *criterion}};
    if (!sampler->record)
        return NULL;

    options_fill_settings(options, criterion, sampler->record->settings);
    if (!counts_restore(counts, run, sampler->record->functions, error))
        return NULL;
    if (!record_begin(sampler->record, error))
        return NULL;
    if (!ledger_save(ledger, error))
        return NULL;

    /* A campaign that goes on has no result. */
    g_autofree char *result = g_build_filename(options->folder, RESULT_FILE, NULL);
    unlink(result);

    sampler->last_due_s = record_length_s(sampler->record);
    stopper_advance(&sampler->stopper, sampler->record->trial);
    return g_steal_pointer(&sampler);
}

void sampler_free(Sampler *sampler)
{
    if (!sampler)
        return;

    record_free(sampler->record);
    g_free(sampler);
}

bool sampler_change_criterion(Sampler *sampler, const Criterion *criterion, GError **error)
{
    options_fill_settings(sampler->options, criterion, sampler->record->settings);
    sampler->stopper = (Stopper){.criterion = *criterion};
    return record_begin(sampler->record, error);
}

EndReason sampler_end_reason(const Sampler *sampler)
{
    if (sampler->stopper.stopped)
        return sampler->stopper.stopped_by_forecast ? END_NOT_WORTH_IT : END_SATURATED;
    if (sampler->last_due_s >= sampler->options->max_time_s)
        return END_MAX_TIME;
    return END_NONE;
}

static double round_to_ms(double time_s)
{
    return round(time_s * 1e3) / 1e3;
}

/* Samples are taken, and named, at multiples of the interval. */
static double due_s(const Sampler *sampler, double age_s)
{
    const RunOptions *options = sampler->options;
    if (age_s >= options->max_time_s)
        return options->max_time_s;

    double intervals = floor((age_s + MILLISECOND_S / 2) / options->sample_s);
    return round_to_ms(intervals * options->sample_s);
}

bool sampler_sample_is_due(const Sampler *sampler, double age_s)
{
    return due_s(sampler, age_s) > sampler->last_due_s;
}

double sampler_time_s(const Sampler *sampler, double age_s)
{
    if (sampler_sample_is_due(sampler, age_s))
        return due_s(sampler, age_s);

    double earliest_s = round_to_ms(record_length_s(sampler->record) + MILLISECOND_S);
    return MAX(age_s, earliest_s);
}

/* Flat coverage says nothing about saturation while no input runs, or while the fuzzer has not
 * reported its edges again. */
static bool is_worth_sampling(const Sampler *sampler, const RunClock *clock,
                              const CoverageMap *total, bool is_last)
{
    bool has_run = total->inputs > sampler->record->functions->inputs ||
                   clock->steps_with_inputs > sampler->steps_with_inputs;
    bool waits_for_edges =
        total->edges > 0 && clock->last.edge_updates == sampler->edge_updates &&
        criterion_uses_edges(&sampler->stopper.criterion, sampler->record->trial);
    return has_run && (is_last || !waits_for_edges);
}

bool sampler_take_sample(Sampler *sampler, const RunClock *clock, const CoverageMap *run,
                         bool is_last, GError **error)
{
    double time_s = sampler_time_s(sampler, run_clock_age_s(clock));
    const CoverageMap *total = counts_total(sampler->counts, run, error);
    sampler->last_due_s = time_s;
    if (!total)
        return false;
    if (!is_worth_sampling(sampler, clock, total, is_last || sampler_end_reason(sampler)))
        return true;

    sampler->steps_with_inputs = clock->steps_with_inputs;
    sampler->edge_updates = clock->last.edge_updates;
    sampler->is_coarse = clock->last.is_coarse;

    /* The crashes that a sample counts must be in their table first. */
    if (sampler->ledger->has_changed && !ledger_save(sampler->ledger, error))
        return false;
    if (!record_add_sample(sampler->record, time_s, total, sampler->ledger, error))
        return false;

    stopper_advance(&sampler->stopper, sampler->record->trial);
    return record_write_sample(sampler->record, is_last || sampler_end_reason(sampler), error);
}

Status *sampler_status(const Sampler *sampler, const CoverageMap *run, GHashTable *known)
{
    const RunOptions *options = sampler->options;
    const Stopper *stopper = options_stop_early(options) ? &sampler->stopper : NULL;

    Status *status = status_new();
    status_add_coverage(status, sampler->record, stopper, options->sample_s);
    if (options->forecaster)
        status_add_forecast(status, sampler->record, options->forecaster);
    listing_fill(&status->listing, sampler->ledger, known);

    const CoverageMap *total = counts_total(sampler->counts, run, NULL);
    if (!total)
        return status;

    status->cpu_s = round(total->cpu_s * 100) / 100;
    if (sampler->is_coarse)
        status->inputs = (double)total->inputs;
    return status;
}
