#include "live/lead.h"

#include "base/files.h"
#include "live/status.h"
#include "triage/verdict.h"

#include <math.h>
#include <unistd.h>

/* The step of the times in a campaign's files. */
#define MOMENT_S 0.001

Lead *lead_new(const RunOptions *options, const Criterion *criterion, Ledger *ledger,
               Counts *counts, const CoverageMap *run, GError **error)
{
    RecordOptions recording = {.subject = options->subject,
                               .predictions = options->predictions,
                               .cutoff = options_cutoff(options),
                               .bug_rule =
                                   options->rule ? options->rule->bug_rule : DEFAULT_BUG_RULE};
    g_autoptr(Lead) lead = g_new(Lead, 1);
    *lead = (Lead){.options = options,
                   .record = record_load(options->folder, recording, ledger, error),
                   .ledger = ledger,
                   .counts = counts,
                   .stopper = {.criterion = *criterion}};

    g_autoptr(json_t) settings = options_settings(options, criterion);
    if (!lead->record || !counts_make_up(counts, run, lead->record->functions, error) ||
        !record_begin(lead->record, settings, error) || !ledger_save(ledger, error))
        return NULL;

    g_autofree char *result = g_build_filename(options->folder, RESULT_FILE, NULL);
    unlink(result);
    lead->looked_s = record_length_s(lead->record);
    stopper_advance(&lead->stopper, lead->record->trial);
    return g_steal_pointer(&lead);
}

void lead_free(Lead *lead)
{
    if (!lead)
        return;
    record_free(lead->record);
    g_free(lead);
}

bool lead_change_criterion(Lead *lead, const Criterion *criterion, GError **error)
{
    g_autoptr(json_t) settings = options_settings(lead->options, criterion);
    lead->stopper = (Stopper){.criterion = *criterion};
    return record_begin(lead->record, settings, error);
}

const char *lead_reason(const Lead *lead)
{
    if (lead->stopper.stopped)
        return lead->stopper.is_not_worth_it ? "not_worth_it" : "saturated";
    return lead->looked_s >= lead->options->max_time_s ? "max_time" : NULL;
}

static double to_moment(double time_s)
{
    return round(time_s * 1e3) / 1e3;
}

/* Samples are taken, and named, at multiples of the interval. */
static double due_s(const Lead *lead, double age_s)
{
    const RunOptions *options = lead->options;
    if (age_s >= options->max_time_s)
        return options->max_time_s;
    return to_moment(floor((age_s + MOMENT_S / 2) / options->sample_s) * options->sample_s);
}

bool lead_sample_is_due(const Lead *lead, double age_s)
{
    return due_s(lead, age_s) > lead->looked_s;
}

double lead_time_s(const Lead *lead, double age_s)
{
    if (lead_sample_is_due(lead, age_s))
        return due_s(lead, age_s);
    return MAX(age_s, to_moment(record_length_s(lead->record) + MOMENT_S));
}

/* Flat coverage means nothing while no input runs, or while the fuzzer keeps its edges to itself.
 */
static bool has_news(const Lead *lead, const RunClock *clock, const CoverageMap *total,
                     bool is_last)
{
    bool has_run = total->inputs > lead->record->functions->inputs ||
                   clock->steps_with_inputs > lead->steps_with_inputs;
    bool waits_for_edges = total->edges > 0 && clock->last.edge_news == lead->edge_news &&
                           criterion_uses_edges(&lead->stopper.criterion, lead->record->trial);
    return has_run && (is_last || !waits_for_edges);
}

bool lead_sample(Lead *lead, const RunClock *clock, const CoverageMap *run, bool is_last,
                 GError **error)
{
    double time_s = lead_time_s(lead, run_clock_age_s(clock));
    const CoverageMap *total = counts_total(lead->counts, run, error);
    lead->looked_s = time_s;
    if (!total || !has_news(lead, clock, total, is_last || lead_reason(lead)))
        return total != NULL;

    lead->steps_with_inputs = clock->steps_with_inputs;
    lead->edge_news = clock->last.edge_news;
    lead->is_coarse = clock->last.is_coarse;

    /* The crashes that a sample counts must be in their table first. */
    if (lead->ledger->has_changed && !ledger_save(lead->ledger, error))
        return false;
    if (!record_add_sample(lead->record, time_s, total, lead->ledger, error))
        return false;

    stopper_advance(&lead->stopper, lead->record->trial);
    return record_write_sample(lead->record, is_last || lead_reason(lead), error);
}

json_t *lead_status(const Lead *lead, const CoverageMap *run, GHashTable *known)
{
    const RunOptions *options = lead->options;
    json_t *status = status_new(lead->record, options_stop_early(options) ? &lead->stopper : NULL,
                                options->sample_s);
    if (options->forecaster)
        status_add_forecast(status, lead->record, options->forecaster);
    verdict_add(status, lead->ledger, known);

    const CoverageMap *total = counts_total(lead->counts, run, NULL);
    if (total)
        json_object_set_new(status, "cpu_s", json_from_number(round(total->cpu_s * 100) / 100));
    if (total && lead->is_coarse)
        json_object_set_new(status, "inputs", json_from_number((double)total->inputs));
    return status;
}
