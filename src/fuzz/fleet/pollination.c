#include "fuzz/fleet/pollination.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/text_list.h"
#include "base/waiting.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/corpus_check.h"
#include "fuzz/fleet/slow.h"

#include <math.h>
#include <unistd.h>

#define MAX_BATCH_INPUTS 500
#define FEW_FAILURES 3
#define MAX_BATCH_BYTES ((gint64)64 << 20)
/* Most targets read other formats. So each is sampled, with twice as many inputs in each round, and
 * after this share of the time only while it brings edges. */
#define FIRST_SAMPLE 16
#define SAMPLING_SHARE 0.04
#define LEAST_SAMPLING_S 0.2
/* A sample of shifted seeds gets this share of the time. Any bytes in front bring an edge or two.
 */
#define SHIFTING_SHARE 0.06
#define LEAST_SHIFTING_S 0.5
#define LEAST_SHIFTED_EDGES 8
/* A shift that has brought this share of all edges is the harness's. */
#define CONVINCING_SHIFT_SHARE 0.2

typedef struct {
    Checker *checker;
    Supplies *supplies;
    CorpusMerge *merge;
    Origins *origins;
    SourceGains *gains;
    GString *newly_tried;
    size_t copies;
} Pollination;

/* A shifted seed has the key of the seed itself, which may not have been tried yet. */
static void note_tried(Pollination *pollination, const Offer *offer)
{
    if (!offer->shift)
        text_list_append(pollination->newly_tried, offer->key);
}

/* Saves the input at which the run fails, if it does. Sets `is_clean`, which may be NULL. */
static bool run_for_report(Pollination *pollination, const GString *const *inputs, size_t count,
                           bool *is_clean, GError **error)
{
    Checker *checker = pollination->checker;
    RerunOptions options = checker_options(checker);
    options.limit_s = pollination->merge->limit_s;
    g_auto(Rerun) rerun = checker_run_with(checker, inputs, count, &options);

    if (is_clean)
        *is_clean = rerun.end == RERUN_CLEAN;
    if (rerun.end == RERUN_TIMED_OUT && options.limit_s < checker->target->timeout_s)
        return slow_keep_cut(checker->folder, inputs[rerun.last], error);
    return checker_save(checker, inputs[rerun.last], &rerun, rerun.last ? REPEAT_NO : REPEAT_YES,
                        error);
}

/* Nearly any file takes a loop a new number of times, so one of unknown use must bring an edge. */
static bool is_worth_keeping(const Pollination *pollination, const Offer *offer, Gain gain)
{
    if (offer->source == SOURCE_SHIFTED)
        return gain.edges >= LEAST_SHIFTED_EDGES;

    bool is_meant_for_it = offer->source == SOURCE_SEEDS || offer->source == SOURCE_OTHER_BUILD;
    bool counts_edges = g_hash_table_size(pollination->merge->edges) > 0;
    return gain.edges > 0 || (gain.kind == GAIN_SOME && (is_meant_for_it || !counts_edges));
}

static bool keep(Pollination *pollination, const Offer *offer, const char *path, Gain gain,
                 GPtrArray *kept, GError **error)
{
    g_autoptr(GString) input = file_read(path, error);
    if (!input)
        return false;

    g_autofree char *name = corpus_name_of(input);
    bool has_added = false;
    if (!corpus_add(pollination->checker->folder, input, &has_added, error))
        return false;
    if (!has_added)
        return true;

    g_ptr_array_add(kept, corpus_stored_path(SHELF_CORPUS, name));
    pollination->gains->of[offer->source].inputs++;
    pollination->gains->of[offer->source].edges += gain.edges;
    if (gain.edges || offer->source <= SOURCE_SEEDS)
        origins_note(pollination->origins, name, offer->source, offer->origin,
                     g_hash_table_size(pollination->merge->edges) ? (double)gain.edges : NAN);
    return true;
}

/* Inputs on their way through one merge. Each is a copy, since its original may change or go. */
typedef struct {
    GPtrArray *offers, *supplies, *paths;
    gint64 bytes;
} Batch;

static Batch batch_new(void)
{
    return (Batch){
        .offers = g_ptr_array_new(), .supplies = g_ptr_array_new(), .paths = strings_new()};
}

static void batch_clear(Batch *batch)
{
    g_ptr_array_unref(batch->offers);
    g_ptr_array_unref(batch->supplies);
    g_ptr_array_unref(batch->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static bool fill_batch(Pollination *pollination, Batch *batch, Supply *supply, size_t most,
                       GError **error)
{
    for (size_t added = 0; added < most && batch->bytes < MAX_BATCH_BYTES &&
                           supply->taken < supply->offers->len &&
                           !merge_must_end(pollination->merge);) {
        Offer *offer = supply->offers->pdata[supply->taken++];
        g_autoptr(GString) input = offer_read(offer);
        if (input && pollination->checker->max_len)
            g_string_truncate(input, pollination->checker->max_len);

        g_autofree char *name = input && input->len ? corpus_name_of(input) : NULL;
        if (!name || corpus_has(pollination->checker->folder, name)) {
            note_tried(pollination, offer);
            continue;
        }

        if (supply == &pollination->supplies->common)
            format_sample_consider(&pollination->supplies->formats, offer, input);

        char *path =
            merge_numbered_path(pollination->checker->launch->scratch->path, pollination->copies++);
        g_ptr_array_add(batch->paths, path);
        g_ptr_array_add(batch->offers, offer);
        g_ptr_array_add(batch->supplies, supply);
        batch->bytes += (gint64)input->len;
        added++;
        if (!file_overwrite(path, input->str, input->len, error))
            return false;
    }
    return true;
}

/* A merge gives no report. So the input runs alone, and if that is clean, after those that came
 * before it in its process. It then gets a merge to itself. */
static bool settle_failure(Pollination *pollination, const Batch *batch, Gain *gains, guint failed,
                           GError **error)
{
    guint first = failed;
    while (first > 0 && gains[first - 1].kind != GAIN_FAILED &&
           pollination->checker->invocation->driver != DRIVER_NONE)
        first--;

    g_autoptr(GPtrArray) inputs = contents_new();
    g_ptr_array_add(inputs, file_read_or_empty("/", batch->paths->pdata[failed]));
    bool is_clean = false;
    if (!run_for_report(pollination, (const GString **)inputs->pdata, 1, &is_clean, error))
        return false;
    if (!interrupts_pending())
        note_tried(pollination, batch->offers->pdata[failed]);
    if (!is_clean)
        return true;

    for (guint i = failed; i-- > first;)
        g_ptr_array_insert(inputs, 0, file_read_or_empty("/", batch->paths->pdata[i]));
    if (first < failed &&
        !run_for_report(pollination, (const GString **)inputs->pdata, inputs->len, NULL, error))
        return false;

    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, batch->paths->pdata[failed]);
    g_autofree Gain *gain = merge_inputs(pollination->merge, alone);
    gains[failed] = *gain;
    return true;
}

/* A few are settled even when the time is up. The others stay untried. */
static bool settle_failures(Pollination *pollination, const Batch *batch, Gain *gains,
                            GError **error)
{
    size_t settled = 0;
    for (guint i = 0; i < batch->paths->len; i++)
        if (gains[i].kind == GAIN_FAILED &&
            (settled++ < FEW_FAILURES || !merge_must_end(pollination->merge)) &&
            !settle_failure(pollination, batch, gains, i, error))
            return false;

    GPtrArray *strays = pollination->merge->strays;
    for (guint i = 0; i < strays->len; i++)
        if (!run_for_report(pollination, (const GString **)&strays->pdata[i], 1, NULL, error))
            return false;
    g_ptr_array_set_size(strays, 0);
    return true;
}

static bool save_tried(Pollination *pollination, GError **error)
{
    g_autofree char *path = g_build_filename(pollination->checker->folder, TRIED_FILE, NULL);
    bool is_saved = origins_save(pollination->origins, error) &&
                    text_list_save(path, pollination->newly_tried, error);
    g_string_truncate(pollination->newly_tried, 0);
    return is_saved;
}

/* What is kept runs once more as any stored input does, since a merge does not look for leaks. */
static bool run_batch(Pollination *pollination, const Batch *batch, GError **error)
{
    g_autofree Gain *gains = merge_inputs(pollination->merge, batch->paths);
    g_autoptr(GPtrArray) kept = strings_new();
    if (!settle_failures(pollination, batch, gains, error))
        return false;

    for (guint i = 0; i < batch->paths->len; i++) {
        const Offer *offer = batch->offers->pdata[i];
        ((Supply *)batch->supplies->pdata[i])->edges += gains[i].edges;

        if (is_worth_keeping(pollination, offer, gains[i]) &&
            !keep(pollination, offer, batch->paths->pdata[i], gains[i], kept, error))
            return false;
        if (gains[i].kind >= GAIN_NONE)
            note_tried(pollination, offer);
        if (gains[i].kind != GAIN_SOME)
            unlink(batch->paths->pdata[i]);
    }
    return corpus_check_inputs(pollination->checker, kept, error) && save_tried(pollination, error);
}

static bool try_failures(Pollination *pollination, GError **error)
{
    const GPtrArray *failures = pollination->supplies->failures;

    for (guint i = 0; i < failures->len && !merge_must_end(pollination->merge); i++) {
        g_autoptr(GString) input = offer_read(failures->pdata[i]);
        if (input && !run_for_report(pollination, (const GString **)&input, 1, NULL, error))
            return false;
        if (!interrupts_pending())
            note_tried(pollination, failures->pdata[i]);
    }
    return save_tried(pollination, error);
}

static bool try_all(Pollination *pollination, Supply *supply, GError **error)
{

    while (supply->taken < supply->offers->len && !merge_must_end(pollination->merge)) {
        g_auto(Batch) batch = batch_new();
        if (!fill_batch(pollination, &batch, supply, MAX_BATCH_INPUTS, error) ||
            !run_batch(pollination, &batch, error))
            return false;
    }
    return true;
}

static Supply shifted_supply(Pollination *pollination, const GPtrArray *seeds, size_t bytes)
{
    Supply supply = {.offers = g_ptr_array_new()};

    for (guint i = 0; i < seeds->len; i++) {
        Offer *shifted = offer_shifted(seeds->pdata[i], bytes);
        g_ptr_array_add(pollination->supplies->owned, shifted);
        g_ptr_array_add(supply.offers, shifted);
    }
    return supply;
}

/* Tries each format with each shift, and then all seeds with the shift that has brought the most.
 */
static bool try_shifts(Pollination *pollination, double sampling_s, GError **error)
{
    g_autoptr(GArray) supplies = g_array_new(false, false, sizeof(Supply));
    g_array_set_clear_func(supplies, supply_clear);
    for (size_t i = 0; i < N_SHIFTS; i++) {
        Supply supply =
            shifted_supply(pollination, pollination->supplies->formats.offers, shift_bytes[i]);
        g_array_append_val(supplies, supply);
    }

    g_auto(Batch) batch = batch_new();
    for (size_t i = 0; i < N_SHIFTS * (size_t)pollination->supplies->formats.offers->len; i++)
        if (!fill_batch(pollination, &batch, &g_array_index(supplies, Supply, i % N_SHIFTS), 1,
                        error))
            return false;

    gint64 deadline = pollination->merge->deadline;
    pollination->merge->deadline = MIN(deadline, deadline_after(sampling_s));
    bool is_sampled = run_batch(pollination, &batch, error);
    pollination->merge->deadline = deadline;

    size_t best = 0;
    for (size_t i = 1; i < N_SHIFTS; i++)
        if (g_array_index(supplies, Supply, i).edges > g_array_index(supplies, Supply, best).edges)
            best = i;
    if (!is_sampled ||
        g_array_index(supplies, Supply, best).edges <
            CONVINCING_SHIFT_SHARE * g_hash_table_size(pollination->merge->edges) + 1)
        return is_sampled;

    Supply all = shifted_supply(pollination, pollination->supplies->seeds, shift_bytes[best]);
    bool is_done = try_all(pollination, &all, error);
    supply_clear(&all);
    return is_done;
}

static bool sample_others(Pollination *pollination, double sampling_s, GError **error)
{
    gint64 sampling_end = deadline_after(sampling_s);

    for (size_t sample = FIRST_SAMPLE; !merge_must_end(pollination->merge);
         sample = MIN(2 * sample, MAX_BATCH_INPUTS)) {
        g_auto(Batch) batch = batch_new();
        bool samples_all = g_get_monotonic_time() < sampling_end;

        for (guint i = 0; i < pollination->supplies->others->len; i++) {
            Supply *supply = &g_array_index(pollination->supplies->others, Supply, i);
            if ((supply->edges || samples_all) &&
                !fill_batch(pollination, &batch, supply, sample, error))
                return false;
            supply->edges = 0;
        }

        if (!batch.paths->len)
            break;
        if (!run_batch(pollination, &batch, error))
            return false;
    }
    return true;
}

bool pollinate(Checker *checker, Supplies *supplies, CorpusMerge *merge, double time_s,
               SourceGains *gains, GError **error)
{
    g_autoptr(Origins) origins = origins_load(checker->folder, error);
    g_autoptr(GString) newly_tried = g_string_new(NULL);
    Pollination work = {.checker = checker,
                        .supplies = supplies,
                        .merge = merge,
                        .origins = origins,
                        .gains = gains,
                        .newly_tried = newly_tried};
    merge->deadline = deadline_after(time_s);

    return origins && try_failures(&work, error) && try_all(&work, &supplies->twins, error) &&
           try_all(&work, &supplies->common, error) &&
           try_shifts(&work, MAX(SHIFTING_SHARE * time_s, LEAST_SHIFTING_S), error) &&
           sample_others(&work, MAX(SAMPLING_SHARE * time_s, LEAST_SAMPLING_S), error) &&
           save_tried(&work, error);
}
