#include "campaign/campaigns.h"

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "campaign/crash_list.h"
#include "campaign/fuzztastic.h"
#include "campaign/settings.h"
#include "campaign/tables.h"
#include "campaign/target_hits.h"

#include <math.h>
#include <string.h>

/* One source's share of the work. Sources are read in parallel, and report in order. */
typedef struct {
    const Source *source;
    const CampaignOptions *options;
    GPtrArray *trials, *warnings;
    const Blocks *blocks;
    const bool *flagged;
    GError *error;
} Job;

static void read_all_but_coverage(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    Job *job = (Job *)data + index;
    const Source *source = job->source;
    switch (source->kind) {
    case SOURCE_FUZZTASTIC: {
        g_ptr_array_add(job->trials, source_new_trial(source));
        if (!source->is_own || target_hits_load(job->trials->pdata[0], source->folder, &job->error))
            crash_list_load(job->trials->pdata[0], source->folder, job->options->bug_rule,
                            job->warnings, &job->error);
        break;
    }
    case SOURCE_GREEN_TABLE:
        green_table_load(source, job->trials, job->warnings, &job->error);
        break;
    case SOURCE_FUZZBENCH:
        fuzzbench_load(source, job->trials, job->warnings, &job->error);
        break;
    case SOURCE_MAGMA:
        magma_load(source, job->trials, &job->error);
        break;
    case SOURCE_PLOT_DATA:
        plot_data_load(source, job->options->bug_rule, job->trials, job->warnings, &job->error);
    }
}

static void read_coverage(size_t index, size_t worker G_GNUC_UNUSED, void *data)
{
    Job *job = (Job *)data + index;
    if (job->source->kind == SOURCE_FUZZTASTIC)
        fuzztastic_load(job->trials->pdata[0], job->source->files, job->blocks, job->flagged,
                        job->warnings, &job->error);
}

static bool finish_jobs(Job *jobs, size_t count, GPtrArray *warnings, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        for (guint j = 0; j < jobs[i].warnings->len; j++)
            strings_add(warnings, jobs[i].warnings->pdata[j]);
        g_ptr_array_set_size(jobs[i].warnings, 0);
        if (jobs[i].error)
            return fail(error, "%s", jobs[i].error->message);
    }
    return true;
}

static const Flagging *join_predictions(Campaigns *campaigns, const Job *job,
                                        const Predictions *predictions, GPtrArray *warnings,
                                        GError **error)
{
    const CampaignOptions *options = job->options;
    const char *subject = job->source->subject;
    size_t bug_functions = 0;
    const double *own = options->cutoffs ? string_map_find(options->cutoffs, subject) : NULL;
    double cutoff = own ? *own : options->cutoff;
    if (options->cutoff_from_bugs)
        cutoff = flagging_cutoff_from_bugs(campaigns->trials, predictions, subject, &bug_functions);
    if (options->cutoff_from_bugs && !bug_functions)
        return fail_null(
            error, "--cutoff bugs: no crash of %s has a frame that %s names; give a number instead",
            subject, predictions->path);
    Flagging *flagging = flagging_new(job->blocks, predictions, subject, cutoff, error);
    if (!flagging)
        return NULL;
    flagging->bug_functions = bug_functions;
    g_ptr_array_add(campaigns->flaggings, flagging);
    if (!flagging->flagged)
        warning_add(warnings,
                    "%s: flags none of the functions of %s, so the measure vulnerable is left out; "
                    "lower the cutoff",
                    predictions->path, subject);
    return flagging;
}

/* SUBJECT/predictions.csv, above SUBJECT/FUZZER/TRIAL. One that lacks the subject lies there by
 * chance. */
static Predictions *load_subject_predictions(const Source *source, GPtrArray *warnings)
{
    g_autofree char *above = g_build_filename(source->folder, "../..", PREDICTIONS_FILE, NULL);
    if (!g_file_test(above, G_FILE_TEST_EXISTS))
        return NULL;

    g_autoptr(GError) error = NULL;
    g_autofree char *path = path_resolve(above, NULL);
    g_autoptr(Predictions) predictions = predictions_load(path, &error);
    if (!predictions) {
        warning_add(warnings, "%s; the measure vulnerable is left out", error->message);
        return NULL;
    }

    if (predictions_for(predictions, source->subject) == &predictions->all)
        return NULL;
    return g_steal_pointer(&predictions);
}

/* Sets `stored` to the trial's own copy, else its subject's table, else NULL. */
static bool load_stored_predictions(const Source *source, Predictions **stored, GPtrArray *warnings,
                                    GError **error)
{
    g_autofree char *path = g_build_filename(source->folder, PREDICTIONS_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        *stored = load_subject_predictions(source, warnings);
        return true;
    }

    *stored = predictions_load(path, error);
    return *stored != NULL;
}

/* Trials that share block metadata are read together, so that one set of blocks is held at a time.
 */
static bool read_build(Campaigns *campaigns, Job *jobs, size_t count, GPtrArray *warnings,
                       GError **error)
{
    const char *path = jobs->source->blocks_path;
    g_autoptr(Blocks) blocks = path ? blocks_load(path, error) : NULL;
    if (path && !blocks)
        return false;
    if (blocks)
        blocks->can_grow = jobs->source->is_own;

    g_autoptr(Predictions) stored = NULL;
    if (jobs->options->use_stored_predictions && jobs->source->is_own && blocks &&
        blocks->functions->len && !load_stored_predictions(jobs->source, &stored, warnings, error))
        return false;

    const Predictions *predictions = stored ? stored : jobs->options->predictions;
    const Flagging *flagging = NULL;
    for (Job *job = jobs; blocks && job < jobs + count; job++) {
        job->blocks = blocks;
        if (!predictions || !blocks->functions->len)
            continue;
        if ((!flagging || !g_str_equal(flagging->subject, job->source->subject)) &&
            !(flagging = join_predictions(campaigns, job, predictions, warnings, error)))
            return false;
        job->flagged = flagging->flagged ? flagging->is_flagged : NULL;
    }
    parallel_for("Reading trials", count, jobs->options->jobs, read_coverage, jobs);
    return finish_jobs(jobs, count, warnings, error);
}

static bool run_jobs(Campaigns *campaigns, Job *jobs, size_t count, GPtrArray *warnings,
                     GError **error)
{
    parallel_for("Reading crashes and tables", count, jobs->options->jobs, read_all_but_coverage,
                 jobs);
    for (size_t i = 0; i < count; i++)
        for (guint j = 0; j < jobs[i].trials->len; j++)
            g_ptr_array_add(campaigns->trials, jobs[i].trials->pdata[j]);
    if (!finish_jobs(jobs, count, warnings, error))
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               g_strcmp0(jobs[end].source->blocks_path, jobs[first].source->blocks_path) == 0)
            end++;
        if (!read_build(campaigns, jobs + first, end - first, warnings, error))
            return false;
    }
    return true;
}

static int compare_builds(const void *a, const void *b)
{
    return g_strcmp0((*(Source *const *)a)->blocks_path, (*(Source *const *)b)->blocks_path);
}

static int compare_trials(const void *a, const void *b)
{
    const Trial *left = *(Trial *const *)a, *right = *(Trial *const *)b;
    int order = strcmp(left->subject, right->subject);
    order = order ? order : strcmp(left->fuzzer, right->fuzzer);
    return order ? order : strverscmp(left->name, right->name);
}

static void drop_empty_trials(GPtrArray *trials, GPtrArray *warnings)
{
    for (guint i = trials->len; i-- > 0;) {
        const Trial *trial = trials->pdata[i];
        if (trial->samples->len)
            continue;
        warning_add(warnings, "%s/%s/%s: has no sample after time 0, and is left out",
                    trial->subject, trial->fuzzer, trial->name);
        g_ptr_array_remove_index(trials, i);
    }
}

/* Seconds since 1970 in place of an age would pass for decades of saturation. */
static bool check_times(const GPtrArray *trials, GError **error)
{
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        double last_s = trial_end(trial)->time_s;
        if (trial->crashes && trial->crashes->len)
            last_s =
                MAX(last_s,
                    g_array_index(trial->crashes, RecordedCrash, trial->crashes->len - 1).time_s);

        if (last_s > LONGEST_TRIAL_S)
            return fail(error,
                        "%s/%s/%s: has the time %.0f s, which is over 10 years; times must count "
                        "from the trial's start, not be dates",
                        trial->subject, trial->fuzzer, trial->name, last_s);
    }
    return true;
}

/* Where the data does not say: the distinct bugs of all the subject's trials, or without names for
 * them the most that one trial found. */
static void count_subject_bugs(const GPtrArray *trials)
{
    for (size_t first = 0, end; first < trials->len; first = end) {
        end = first + trials_group_size(trials, first, false);
        g_autoptr(GHashTable) bugs = g_hash_table_new(g_str_hash, g_str_equal);
        double most = NAN;
        for (size_t i = first; i < end; i++) {
            const Trial *trial = trials->pdata[i];
            for (guint j = 0; trial->crashes && j < trial->crashes->len; j++)
                if (g_array_index(trial->crashes, RecordedCrash, j).bug)
                    g_hash_table_add(bugs, g_array_index(trial->crashes, RecordedCrash, j).bug);
            most = fmax(most, trial_end(trial)->bugs);
        }
        for (size_t i = first; i < end; i++)
            if (isnan(((Trial *)trials->pdata[i])->subject_bugs))
                ((Trial *)trials->pdata[i])->subject_bugs = fmax(most, g_hash_table_size(bugs));
    }
}

Campaigns *campaigns_load(const GPtrArray *paths, const CampaignOptions *options,
                          GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_discover(paths, error);
    if (!sources)
        return NULL;
    g_ptr_array_sort(sources, compare_builds);
    g_autoptr(Campaigns) campaigns = g_new(Campaigns, 1);
    *campaigns = (Campaigns){g_ptr_array_new_with_free_func((GDestroyNotify)trial_free),
                             g_ptr_array_new_with_free_func((GDestroyNotify)flagging_free)};
    g_autofree Job *jobs = g_new(Job, sources->len);
    for (guint i = 0; i < sources->len; i++)
        jobs[i] = (Job){.source = sources->pdata[i],
                        .options = options,
                        .trials = g_ptr_array_new(),
                        .warnings = strings_new()};
    bool read = run_jobs(campaigns, jobs, sources->len, warnings, error);
    for (guint i = 0; i < sources->len; i++) {
        g_ptr_array_unref(jobs[i].trials);
        g_ptr_array_unref(jobs[i].warnings);
        g_clear_error(&jobs[i].error);
    }
    if (!read)
        return NULL;
    drop_empty_trials(campaigns->trials, warnings);
    if (!check_times(campaigns->trials, error))
        return NULL;
    g_ptr_array_sort(campaigns->trials, compare_trials);
    count_subject_bugs(campaigns->trials);
    return campaigns->trials->len
               ? g_steal_pointer(&campaigns)
               : fail_null(error, "%s: no trial has a sample to replay", (char *)paths->pdata[0]);
}

void campaigns_free(Campaigns *campaigns)
{
    if (!campaigns)
        return;
    g_ptr_array_unref(campaigns->trials);
    g_ptr_array_unref(campaigns->flaggings);
    g_free(campaigns);
}
