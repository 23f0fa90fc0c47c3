#include "fuzz/fleet/corpus_check.h"

#include "base/files.h"
#include "base/follow.h"
#include "base/text.h"
#include "base/waiting.h"
#include "fuzz/fleet/corpus.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* These lists have an escaped text on each line: a path in the first, and a name in the others. */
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
    GHashTable *repeated; /* the keys of the crashes that an input has repeated alone */
} Shard;

static void append_line(GString *list, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_string_append_printf(list, "%s\n", escaped);
}

static GPtrArray *read_lines(const char *path)
{
    GPtrArray *texts = strings_new();
    g_autoptr(Follower) lines = follower_new(path, 0);
    const char *line;

    while ((line = follower_line(lines)))
        g_ptr_array_add(texts, g_strcompress(line));
    return texts;
}

static GHashTable *read_checked_names(const char *folder)
{
    GHashTable *checked = string_map_new(NULL);
    g_autoptr(GPtrArray) lists = folder_glob(folder, INSTANCES_FOLDER "/*" CHECKED_SUFFIX);

    for (guint i = 0; i < lists->len; i++) {
        g_autoptr(GPtrArray) names = read_lines(lists->pdata[i]);
        for (guint j = 0; j < names->len; j++)
            g_hash_table_add(checked, g_strdup(names->pdata[j]));
    }
    return checked;
}

bool corpus_check_plan(const char *folder, bool with_hangs, size_t *count, GError **error)
{
    g_autoptr(GPtrArray) earlier = folder_glob(folder, INSTANCES_FOLDER "/*" CHECKED_SUFFIX);
    for (guint i = 0; i < earlier->len; i++)
        if (unlink(earlier->pdata[i]) != 0)
            return fail(error, "%s: cannot be removed: %s", (char *)earlier->pdata[i],
                        g_strerror(errno));

    g_autoptr(GPtrArray) stored = corpus_list_stored(folder, with_hangs);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < stored->len; i++)
        append_line(list, stored->pdata[i]);

    *count = stored->len;
    return file_write_below(folder, UNCHECKED_FILE, list, error);
}

static void string_free(GString *string)
{
    g_string_free(string, true);
}

/* A list of GString: the next inputs, and at least one. */
static GPtrArray *read_batch(const Shard *shard, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)string_free);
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

/* Deals with the input at which a process ended. */
static bool settle_last(Shard *shard, const char *stored, const GString *input, Rerun *rerun,
                        GError **error)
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
        return corpus_release(checker->folder, stored, error);
    if (checker_class_of(rerun) == N_ARTIFACT_CLASSES)
        return fail(error, "%s, with %s/%s", rerun->report, checker->folder, stored);

    if (!checker_save(checker, input, rerun, repeat, error))
        return false;
    if (!rerun->has_started)
        return fail(error, "it cannot always start: it failed before it read an input");
    return repeat == REPEAT_NO ||
           corpus_quarantine(checker->folder, stored, checker_class_of(rerun), error);
}

static bool run_batch(Shard *shard, GError **error)
{
    g_autoptr(GPtrArray) inputs = read_batch(shard, error);
    if (!inputs)
        return false;

    g_auto(Rerun) rerun = checker_run(shard->checker, (const GString **)inputs->pdata, inputs->len);
    char **stored = (char **)shard->stored->pdata + shard->done;
    size_t last = rerun.last;
    if (!settle_last(shard, stored[last], inputs->pdata[last], &rerun, error))
        return false;

    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i <= last; i++) {
        if (i < last && !corpus_release(shard->checker->folder, stored[i], error))
            return false;
        append_line(names, corpus_stored_name(stored[i]));
    }

    shard->done += last + 1;
    shard->batch_inputs = CLAMP(2 * (last + 1), MIN_BATCH_INPUTS, MAX_BATCH_INPUTS);

    g_autofree char *list = g_strconcat(shard->checker->instance, CHECKED_SUFFIX, NULL);
    file_drop_cut_line(list);
    return file_append(list, names->str, error);
}

bool corpus_check_shard(Checker *checker, size_t shard, size_t shards, GError **error)
{
    g_autofree char *path = g_build_filename(checker->folder, UNCHECKED_FILE, NULL);
    g_autoptr(GPtrArray) all = read_lines(path);
    if (file_written_ns(path) < 0)
        return fail(error, "%s: is missing", path);

    /* What has run is left out, since a worker may have been killed in the middle of this shard. */
    g_autoptr(GHashTable) checked = read_checked_names(checker->folder);
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    for (size_t i = shard; i < all->len; i += shards)
        if (file_exists_below(checker->folder, all->pdata[i]) &&
            !g_hash_table_contains(checked, corpus_stored_name(all->pdata[i])))
            g_ptr_array_add(stored, all->pdata[i]);

    g_autoptr(GHashTable) repeated = string_map_new(NULL);
    Shard work = {.checker = checker,
                  .stored = stored,
                  .batch_inputs = MAX_BATCH_INPUTS,
                  .repeated = repeated};
    while (work.done < stored->len)
        if (!run_batch(&work, error))
            return false;
    return true;
}
