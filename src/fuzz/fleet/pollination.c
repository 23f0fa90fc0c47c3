#include "fuzz/fleet/pollination.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/corpus_check.h"
#include "fuzz/fleet/slow.h"
#include "fuzz/fleet/text_list.h"
#include "stopping/timeline/settings.h"

#include <math.h>
#include <unistd.h>

/* A text list of the keys of the offers that this build has had. */
#define TRIED_FILE INSTANCES_FOLDER "/offers.tried"
#define MAX_BATCH_INPUTS 500
#define MAX_BATCH_BYTES ((gint64)64 << 20)
/* Most targets read other formats. So each is sampled, with twice as many inputs in each round, and
 * after this share of the time only while it brings edges. */
#define FIRST_SAMPLE 16
#define SAMPLING_SHARE 0.04
#define LEAST_SAMPLING_S 0.2

/* Offers from one place, of which the first `taken` have been tried. */
typedef struct {
    GPtrArray *offers;
    guint taken;
    size_t edges; /* that its latest sample has brought */
} Supply;

struct Pollination {
    Checker *checker;
    GHashTable *tried;
    GPtrArray *owned;    /* the offers that are not the fleet's */
    GPtrArray *failures; /* the inputs on which other builds of the harness fail */
    Supply twins;        /* the corpora of those builds */
    Supply common;       /* the offers to all */
    GArray *others;      /* a Supply for each other target */

    CorpusMerge *merge;
    Origins *origins;
    SourceGains *gains;
    GString *newly_tried;
    size_t copies;
};

static void supply_clear(void *supply)
{
    g_ptr_array_unref(((Supply *)supply)->offers);
}

static void add_untried(Pollination *pollination, GPtrArray *list, Offer *offer)
{
    if (g_hash_table_add(pollination->tried, g_strdup(offer->key)))
        g_ptr_array_add(list, offer);
}

static void add_shelf(Pollination *pollination, GPtrArray *list, const Target *other, Shelf shelf,
                      Source source)
{
    g_autofree char *folder = fleet_target_folder(pollination->checker->fleet, other->name);
    g_autoptr(GPtrArray) stored = corpus_list(folder, shelf);

    for (guint i = 0; i < stored->len; i++) {
        const char *name = corpus_stored_name(stored->pdata[i]);
        g_autofree char *path = g_build_filename(folder, stored->pdata[i], NULL);
        g_autofree char *key =
            corpus_is_own_name(name) ? g_strdup(name) : g_strconcat(other->name, "/", name, NULL);
        if (g_hash_table_contains(pollination->tried, key))
            continue;

        g_ptr_array_add(pollination->owned, offer_new(path, other->name, key, source));
        add_untried(pollination, list, pollination->owned->pdata[pollination->owned->len - 1]);
    }
}

static void add_bugs(Pollination *pollination, const BugStore *store, const Target *other)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            if (testcase->is_clean || !g_str_equal(testcase->target, other->name))
                continue;

            g_autofree char *path =
                g_build_filename(pollination->checker->fleet->folder, testcase->input, NULL);
            Offer *offer = offer_new(path, other->name, testcase->digest, SOURCE_OTHER_BUILD);
            g_ptr_array_add(pollination->owned, offer);
            add_untried(pollination, pollination->failures, offer);
        }
    }
}

static void add_other_builds(Pollination *pollination, const FleetState *state)
{
    const Fleet *fleet = pollination->checker->fleet;

    for (guint i = 0; i < fleet->targets->len; i++) {
        const Target *other = fleet_target(fleet, i);
        if (!targets_are_twins(pollination->checker->target, other))
            continue;

        add_bugs(pollination, state->store, other);
        add_shelf(pollination, pollination->twins.offers, other, SHELF_CORPUS, SOURCE_OTHER_BUILD);
        add_shelf(pollination, pollination->twins.offers, other, SHELF_SPARE, SOURCE_OTHER_BUILD);
        add_shelf(pollination, pollination->twins.offers, other, SHELF_CRASH, SOURCE_OTHER_BUILD);
    }
}

static void add_other_targets(Pollination *pollination)
{
    const Fleet *fleet = pollination->checker->fleet;

    /* They start at random, since the time may not last for all. */
    guint first = g_random_int() % fleet->targets->len;
    for (guint i = 0; i < fleet->targets->len; i++) {
        const Target *other = fleet_target(fleet, (first + i) % fleet->targets->len);
        if (g_str_equal(other->harness, pollination->checker->target->harness))
            continue;

        Supply supply = {.offers = g_ptr_array_new(), .edges = 1};
        add_shelf(pollination, supply.offers, other, SHELF_CORPUS, SOURCE_OTHER_TARGET);
        g_array_append_val(pollination->others, supply);
    }
}

Pollination *pollination_new(Checker *checker, const FleetState *state, bool with_finds)
{
    Pollination *pollination = g_new(Pollination, 1);
    *pollination = (Pollination){.checker = checker,
                                 .tried = text_list_read_all(checker->folder, TRIED_FILE),
                                 .owned = offer_list_new(),
                                 .failures = g_ptr_array_new(),
                                 .twins = {.offers = g_ptr_array_new()},
                                 .common = {.offers = g_ptr_array_new()},
                                 .others = g_array_new(false, false, sizeof(Supply)),
                                 .newly_tried = g_string_new(NULL)};
    g_array_set_clear_func(pollination->others, supply_clear);

    const GPtrArray *offers = checker->fleet->offers;
    for (guint i = 0; offers && i < offers->len; i++)
        add_untried(pollination, pollination->common.offers, offers->pdata[i]);
    if (!with_finds)
        return pollination;

    g_autoptr(GPtrArray) own = corpus_list(checker->folder, SHELF_CORPUS);
    for (guint i = 0; i < own->len; i++)
        g_hash_table_add(pollination->tried, g_strdup(corpus_stored_name(own->pdata[i])));
    add_other_builds(pollination, state);
    add_other_targets(pollination);
    return pollination;
}

void pollination_free(Pollination *pollination)
{
    if (!pollination)
        return;

    g_hash_table_unref(pollination->tried);
    g_ptr_array_unref(pollination->owned);
    g_ptr_array_unref(pollination->failures);
    supply_clear(&pollination->twins);
    supply_clear(&pollination->common);
    g_array_unref(pollination->others);
    origins_free(pollination->origins);
    g_string_free(pollination->newly_tried, true);
    g_free(pollination);
}

bool pollination_has_work(const Pollination *pollination)
{
    return pollination->owned->len > 0 || pollination->common.offers->len > 0;
}

size_t pollination_count_untried(const Pollination *pollination)
{
    g_autoptr(GHashTable) tried = text_list_read_all(pollination->checker->folder, TRIED_FILE);
    const GPtrArray *offers = pollination->checker->fleet->offers;
    size_t count = 0;

    for (guint i = 0; offers && i < offers->len; i++)
        if (!g_hash_table_contains(tried, ((Offer *)offers->pdata[i])->key))
            count++;
    return count;
}

static bool has_time(const Pollination *pollination)
{
    return !interrupts_pending() && g_get_monotonic_time() < pollination->merge->deadline;
}

/* Only a run alone gives a report. */
static bool run_alone(Pollination *pollination, const Offer *offer, GString *input, GError **error)
{
    Checker *checker = pollination->checker;
    double timeout_s = checker->options.limit_s;
    if (checker->max_len)
        g_string_truncate(input, checker->max_len);

    checker->options.limit_s = MIN(pollination->merge->limit_s, timeout_s);
    g_auto(Rerun) rerun = checker_run(checker, (const GString **)&input, 1);
    checker->options.limit_s = timeout_s;

    if (!interrupts_pending())
        text_list_append(pollination->newly_tried, offer->key);
    if (rerun.end == RERUN_TIMED_OUT && pollination->merge->limit_s < timeout_s)
        return slow_keep_cut(checker->folder, input, error);
    return checker_save(checker, input, &rerun, REPEAT_YES, error);
}

/* Nearly any file takes a loop a new number of times, so one of unknown use must bring an edge. */
static bool is_worth_keeping(const Pollination *pollination, const Offer *offer, Gain gain)
{
    bool is_meant_for_it = offer->source == SOURCE_SEEDS || offer->source == SOURCE_OTHER_BUILD;
    bool counts_edges = g_hash_table_size(pollination->merge->edges) > 0;
    return gain.edges > 0 || (gain.kind == GAIN_SOME && (is_meant_for_it || !counts_edges));
}

static bool keep(Pollination *pollination, const Offer *offer, const GString *input, Gain gain,
                 GPtrArray *kept, GError **error)
{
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
                           supply->taken < supply->offers->len && has_time(pollination);) {
        Offer *offer = supply->offers->pdata[supply->taken++];
        g_autoptr(GString) input = offer_read(offer);
        g_autofree char *name = input && input->len ? corpus_name_of(input) : NULL;
        if (!name || corpus_has(pollination->checker->folder, name)) {
            text_list_append(pollination->newly_tried, offer->key);
            continue;
        }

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

static bool settle(Pollination *pollination, const Offer *offer, const char *path, Gain gain,
                   GPtrArray *kept, GError **error)
{
    bool is_kept = is_worth_keeping(pollination, offer, gain);
    if (gain.kind >= GAIN_NONE)
        text_list_append(pollination->newly_tried, offer->key);
    if (!is_kept && gain.kind != GAIN_FAILED)
        return true;

    g_autoptr(GString) input = file_read(path, error);
    if (!input)
        return false;
    return is_kept ? keep(pollination, offer, input, gain, kept, error)
                   : run_alone(pollination, offer, input, error);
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

    for (guint i = 0; i < batch->paths->len; i++) {
        ((Supply *)batch->supplies->pdata[i])->edges += gains[i].edges;
        if (!settle(pollination, batch->offers->pdata[i], batch->paths->pdata[i], gains[i], kept,
                    error))
            return false;
    }
    for (guint i = 0; i < batch->paths->len; i++)
        if (gains[i].kind != GAIN_SOME)
            unlink(batch->paths->pdata[i]);

    return corpus_check_inputs(pollination->checker, kept, error) && save_tried(pollination, error);
}

static bool try_failures(Pollination *pollination, GError **error)
{
    for (guint i = 0; i < pollination->failures->len && has_time(pollination); i++) {
        g_autoptr(GString) input = offer_read(pollination->failures->pdata[i]);
        if (input && !run_alone(pollination, pollination->failures->pdata[i], input, error))
            return false;
    }
    return save_tried(pollination, error);
}

static bool try_all(Pollination *pollination, Supply *supply, GError **error)
{

    while (supply->taken < supply->offers->len && has_time(pollination)) {
        g_auto(Batch) batch = batch_new();
        if (!fill_batch(pollination, &batch, supply, MAX_BATCH_INPUTS, error) ||
            !run_batch(pollination, &batch, error))
            return false;
    }
    return true;
}

static bool sample_others(Pollination *pollination, double sampling_s, GError **error)
{
    gint64 sampling_end = deadline_after(sampling_s);

    for (size_t sample = FIRST_SAMPLE; has_time(pollination);
         sample = MIN(2 * sample, MAX_BATCH_INPUTS)) {
        g_auto(Batch) batch = batch_new();
        bool samples_all = g_get_monotonic_time() < sampling_end;

        for (guint i = 0; i < pollination->others->len; i++) {
            Supply *supply = &g_array_index(pollination->others, Supply, i);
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

bool pollination_run(Pollination *pollination, CorpusMerge *merge, double time_s,
                     SourceGains *gains, GError **error)
{
    pollination->merge = merge;
    pollination->gains = gains;
    pollination->origins = origins_load(pollination->checker->folder, error);
    merge->deadline = deadline_after(time_s);

    return pollination->origins && try_failures(pollination, error) &&
           try_all(pollination, &pollination->twins, error) &&
           try_all(pollination, &pollination->common, error) &&
           sample_others(pollination, MAX(SAMPLING_SHARE * time_s, LEAST_SAMPLING_S), error);
}
