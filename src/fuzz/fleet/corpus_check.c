#include "fuzz/fleet/corpus_check.h"

#include "base/files.h"
#include "base/text.h"
#include "base/text_list.h"
#include "base/waiting.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/origins.h"
#include "fuzz/fleet/timings.h"
#include "stats/summary.h"
#include "stopping/timeline/settings.h"

#include <math.h>
#include <string.h>

/* These text lists have paths in the first, and names in the others. */
#define UNCHECKED_FILE INSTANCES_FOLDER "/stored.unchecked"
#define CHECKED_SUFFIX ".checked"

/* What one process gets. After a failure it gets fewer, since all the rest is written again. */
#define MAX_BATCH_INPUTS 1000
#define MIN_BATCH_INPUTS 8
#define MAX_BATCH_BYTES ((size_t)64 << 20)

typedef struct {
    Checker *checker;
    GPtrArray *stored; /* the paths of its inputs */
    size_t done;
    size_t batch_inputs;
    gint64 deadline;
    double load_s;        /* of those that have run */
    Origins *origins;     /* NULL until they are needed */
    GHashTable *repeated; /* the keys of the crashes that an input has repeated alone */
} Shard;

static GPtrArray *list_stored(const char *folder, bool with_slow, bool with_hangs)
{
    GPtrArray *stored = strings_new();

    for (Shelf shelf = 0; shelf < N_SHELVES; shelf++)
        if (shelf != SHELF_CUT && (with_slow || shelf != SHELF_SLOW) &&
            (with_hangs || shelf != SHELF_TIMEOUT))
            g_ptr_array_extend_and_steal(stored, corpus_list(folder, shelf));
    return stored;
}

bool corpus_check_plan(const char *folder, bool with_slow, bool with_hangs, size_t *count,
                       GError **error)
{
    g_autoptr(GPtrArray) earlier = folder_glob(folder, INSTANCES_FOLDER "/*" CHECKED_SUFFIX);
    for (guint i = 0; i < earlier->len; i++)
        if (!file_remove(earlier->pdata[i], error))
            return false;

    g_autoptr(GPtrArray) stored = list_stored(folder, with_slow, with_hangs);
    g_autofree double *written_ns = g_new(double, stored->len + 1);
    for (guint i = 0; i < stored->len; i++) {
        g_autofree char *path = g_build_filename(folder, stored->pdata[i], NULL);
        written_ns[i] = (double)file_written_ns(path);
    }

    g_autofree guint32 *order = doubles_ranking(written_ns, stored->len);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < stored->len; i++)
        text_list_append(list, stored->pdata[order[i]]);

    *count = stored->len;
    return file_write_below(folder, UNCHECKED_FILE, list, error);
}

GHashTable *corpus_check_planned_names(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, UNCHECKED_FILE, NULL);
    g_autoptr(GPtrArray) stored = text_list_read(path);
    GHashTable *names = string_map_new(NULL);

    for (guint i = 0; i < stored->len; i++)
        g_hash_table_add(names, g_strdup(corpus_stored_name(stored->pdata[i])));
    return names;
}

static bool is_out_of_time(const Shard *shard)
{
    return shard->deadline && g_get_monotonic_time() > shard->deadline;
}

/* A list of GString: the next inputs, and at least one. */
static GPtrArray *read_batch(const Shard *shard, GError **error)
{
    g_autoptr(GPtrArray) inputs = contents_new();
    size_t most = shard->checker->invocation->driver == DRIVER_NONE ? 1 : shard->batch_inputs;
    size_t bytes = 0;

    for (size_t i = shard->done; i < shard->stored->len; i++) {
        g_autofree char *path =
            g_build_filename(shard->checker->folder, shard->stored->pdata[i], NULL);
        GString *input = file_read(path, error);
        if (!input)
            return NULL;

        if (shard->checker->max_len)
            g_string_truncate(input, shard->checker->max_len);
        g_ptr_array_add(inputs, input);
        bytes += input->len;
        if (inputs->len == most || bytes >= MAX_BATCH_BYTES)
            break;
    }
    return g_steal_pointer(&inputs);
}

static char *key_of(const Shard *shard, const Rerun *rerun)
{
    g_autoptr(Crash) crash = crash_of_text(rerun->end == RERUN_CRASHED ? rerun->report : "");
    return crash_bug_key(crash, shard->checker->fleet->bug_rule);
}

/* The inputs before it in the same process may have had a part in the crash. */
static Repeat try_crash_alone(Shard *shard, const GString *input, const Rerun *rerun)
{
    g_autofree char *key = key_of(shard, rerun);
    if (rerun->last > 0) {
        if (g_hash_table_contains(shard->repeated, key))
            return REPEAT_UNTRIED;

        g_auto(Rerun) alone = checker_run(shard->checker, &input, 1);
        g_autofree char *key_alone = key_of(shard, &alone);
        if (g_strcmp0(key, key_alone) != 0)
            return REPEAT_NO;
    }

    g_hash_table_add(shard->repeated, g_steal_pointer(&key));
    return REPEAT_YES;
}

/* Memory may have run out for what earlier inputs left behind. An input that gets its process
 * killed twice is taken to have met the kernel's limit. */
static void try_again_alone(Shard *shard, const GString *input, Rerun *rerun)
{
    bool was_killed = rerun->was_killed;
    rerun_clear(rerun);
    *rerun = checker_run(shard->checker, &input, 1);

    if (rerun->end == RERUN_CUT_SHORT && was_killed && rerun->was_killed)
        rerun->end = RERUN_OUT_OF_MEMORY;
}

/* An input that has failed before goes back to the corpus, and stays there for good as a test of
 * its fix. One that the fuzzer will load has its time noted. */
static bool settle_clean(Shard *shard, const char *stored, double seconds, GError **error)
{
    const char *folder = shard->checker->folder;
    const char *name = corpus_stored_name(stored);
    Shelf shelf = corpus_shelf(stored);
    if (shelf == SHELF_SPARE)
        return true;

    if (shelf <= SHELF_OOM) {
        if (!shard->origins)
            shard->origins = origins_load(folder, error);
        if (!shard->origins)
            return false;

        origins_note(shard->origins, name, SOURCE_BUG, "", NAN);
        if (!origins_save(shard->origins, error))
            return false;
    }

    shard->load_s += seconds;
    return (seconds < LEAST_TIMED_S || timings_note(folder, name, seconds, error)) &&
           corpus_move(folder, stored, SHELF_CORPUS, error);
}

/* Deals with the input at which a process ended. */
static bool settle_last(Shard *shard, const char *stored, const GString *input, Rerun *rerun,
                        double seconds, GError **error)
{
    Checker *checker = shard->checker;
    if (rerun->end == RERUN_CUT_SHORT || (rerun->end == RERUN_OUT_OF_MEMORY && rerun->last > 0))
        try_again_alone(shard, input, rerun);

    Repeat repeat = REPEAT_UNTRIED;
    if (rerun->end == RERUN_CRASHED)
        repeat = try_crash_alone(shard, input, rerun);

    if (interrupts_pending())
        return fail(error, "it was interrupted");
    if (rerun->end == RERUN_CLEAN)
        return settle_clean(shard, stored, seconds, error);
    if (checker_class_of(rerun) == N_ARTIFACT_CLASSES)
        return fail(error, "%s, with %s/%s", rerun->report, checker->folder, stored);

    if (!checker_save(checker, input, rerun, repeat, error))
        return false;
    if (!rerun->has_started)
        return fail(error, "it cannot always start: it failed before it read an input");
    return repeat == REPEAT_NO ||
           corpus_move(checker->folder, stored, (Shelf)checker_class_of(rerun), error);
}

static bool run_batch(Shard *shard, GError **error)
{
    Checker *checker = shard->checker;
    g_autoptr(GPtrArray) inputs = read_batch(shard, error);
    if (!inputs)
        return false;

    g_autofree double *seconds = g_new0(double, inputs->len);
    RerunOptions options = checker_options(checker);
    options.seconds = seconds;
    options.deadline = shard->deadline;
    g_auto(Rerun) rerun =
        checker_run_with(checker, (const GString **)inputs->pdata, inputs->len, &options);

    char **stored = (char **)shard->stored->pdata + shard->done;
    size_t last = rerun.last;
    if (rerun.end == RERUN_CUT_SHORT && is_out_of_time(shard))
        shard->load_s += seconds[last];
    else if (!settle_last(shard, stored[last], inputs->pdata[last], &rerun, seconds[last], error))
        return false;

    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i <= last; i++) {
        if (i < last && !settle_clean(shard, stored[i], seconds[i], error))
            return false;
        text_list_append(names, corpus_stored_name(stored[i]));
    }

    shard->done += last + 1;
    shard->batch_inputs = CLAMP(2 * (last + 1), MIN_BATCH_INPUTS, MAX_BATCH_INPUTS);

    g_autofree char *list = g_strconcat(checker->instance, CHECKED_SUFFIX, NULL);
    return text_list_save(list, names, error);
}

static bool run_inputs(Checker *checker, GPtrArray *stored, gint64 deadline, double *load_s,
                       GError **error)
{
    g_autoptr(GHashTable) repeated = string_map_new(NULL);
    Shard shard = {.checker = checker,
                   .stored = stored,
                   .batch_inputs = MAX_BATCH_INPUTS,
                   .deadline = deadline,
                   .repeated = repeated};

    bool is_fine = true;
    while (is_fine && shard.done < stored->len && !(shard.done && is_out_of_time(&shard)))
        is_fine = run_batch(&shard, error);

    origins_free(shard.origins);
    *load_s = shard.load_s * stored->len / (double)MAX(shard.done, 1);
    return is_fine;
}

bool corpus_check_inputs(Checker *checker, GPtrArray *stored, GError **error)
{
    double load_s;
    return run_inputs(checker, stored, 0, &load_s, error);
}

bool corpus_check_shard(Checker *checker, size_t shard, size_t shards, gint64 deadline,
                        double *load_s, GError **error)
{
    g_autofree char *path = g_build_filename(checker->folder, UNCHECKED_FILE, NULL);
    g_autoptr(GPtrArray) all = text_list_read(path);
    if (file_written_ns(path) < 0)
        return fail(error, "%s: is missing", path);

    /* What has run is left out, since a worker may have been killed in the middle of this shard. */
    g_autoptr(GHashTable) checked =
        text_list_read_all(checker->folder, INSTANCES_FOLDER "/*" CHECKED_SUFFIX);
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    for (size_t i = shard; i < all->len; i += shards)
        if (file_exists_below(checker->folder, all->pdata[i]) &&
            !g_hash_table_contains(checked, corpus_stored_name(all->pdata[i])))
            g_ptr_array_add(stored, all->pdata[i]);

    return run_inputs(checker, stored, deadline, load_s, error);
}
