#include "fuzz/import/corpus_folder.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "fuzz/fuzzers/merge.h"
#include "stopping/timeline/trial.h"

#include <math.h>

/* What a merge may take beyond the time of its inputs. */
#define MERGE_SLACK_S 60
/* Files from before a longer pause are the seeds of what came after it. */
#define LONGEST_PAUSE_S (7 * 86400.0)
/* No fuzzer keeps up this many new inputs a second. */
#define COPIED_FILES_PER_S 200
#define NS_PER_S 1e9

static SavedInput saved_input(const char *path)
{
    /* How libFuzzer and honggfuzz name their artifacts. Each row ends in NULL. */
    static const char *const names[N_ARTIFACT_CLASSES][4] = {
        [ARTIFACT_CRASH] = {"*crash-" SHA1_PATTERN, "*leak-" SHA1_PATTERN, "SIG[!V]*.PC.*"},
        [ARTIFACT_TIMEOUT] = {"*timeout-" SHA1_PATTERN, "SIGVTALRM.PC.*"},
        [ARTIFACT_OOM] = {"*oom-" SHA1_PATTERN}};
    SavedInput input = {.time_s = (double)file_written_ns(path) / NS_PER_S, .path = g_strdup(path)};

    for (ArtifactClass class = 0; class < N_ARTIFACT_CLASSES; class ++) {
        if (text_matches_any(path_name(path), names[class])) {
            input.is_artifact = true;
            input.class = class;
        }
    }
    return input;
}

static double time_of_input_s(const GArray *inputs, guint index)
{
    return g_array_index(inputs, SavedInput, index).time_s;
}

/* Makes the times count from this input, so that those before it are seeds. */
static void start_at(GArray *inputs, guint first)
{
    double start_s = time_of_input_s(inputs, first);

    for (guint i = 0; i < inputs->len; i++) {
        SavedInput *input = &g_array_index(inputs, SavedInput, i);
        input->time_s = MAX(input->time_s - start_s, 0);
    }
}

/* Returns the first input after the last overlong pause, and sets the longest pause since then. */
static guint find_last_session(const GArray *inputs, double *longest_pause_s)
{
    guint first = inputs->len - 1;
    *longest_pause_s = 0;

    while (first > 0) {
        double pause_s = time_of_input_s(inputs, first) - time_of_input_s(inputs, first - 1);
        if (pause_s > LONGEST_PAUSE_S)
            break;

        *longest_pause_s = MAX(*longest_pause_s, pause_s);
        first--;
    }
    return first;
}

static void set_times(History *history, const char *folder, GPtrArray *warnings)
{
    GArray *inputs = history->inputs;
    double longest_pause_s;
    guint first = find_last_session(inputs, &longest_pause_s);
    guint last = inputs->len - 1;

    double span_s = time_of_input_s(inputs, last) - time_of_input_s(inputs, first);
    bool is_too_dense = longest_pause_s < 1 && last - first > COPIED_FILES_PER_S * span_s;
    bool was_copied = span_s < 1 || is_too_dense;

    if (was_copied)
        warning_add(warnings,
                    "%s: the files' times give no timeline, as after a copy or a checkout; the "
                    "coverage is that of all of them, in one sample",
                    folder);
    else if (first > 0)
        warning_add(warnings,
                    "%s: %u files are over a week older than the rest, and count as seeds", folder,
                    first);

    start_at(inputs, was_copied ? last : first);
    history->length_s = MAX(ceil(time_of_input_s(inputs, last)), 1);
}

History *corpus_folder_load(const char *folder, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) names = folder_files(folder, error);
    if (!names)
        return NULL;
    if (!names->len)
        return fail_null(error, "%s: holds no inputs; name a corpus, or an output folder of AFL++",
                         folder);

    History *history = history_new();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        SavedInput input = saved_input(path);
        g_array_append_val(history->inputs, input);
    }

    g_array_sort(history->inputs, tick_compare);
    set_times(history, folder, warnings);
    return history;
}

void corpus_folder_count_edges(History *history, const Fuzzer *fuzzer, const char *scratch,
                               double limit_s)
{
    if (fuzzer->kind != &libfuzzer_kind)
        return;

    g_autoptr(GPtrArray) paths = strings_new();
    for (guint i = 0; i < history->inputs->len; i++) {
        const SavedInput *input = &g_array_index(history->inputs, SavedInput, i);
        if (input->is_artifact)
            continue;

        EdgeCount count = {.time_s = MIN(input->time_s, history->length_s)};
        g_ptr_array_add(paths, g_canonicalize_filename(input->path, NULL));
        g_array_append_val(history->edges, count);
    }

    g_autoptr(CorpusMerge) merge = corpus_merge_new(fuzzer, scratch, limit_s);
    merge->deadline = deadline_after(MERGE_SLACK_S + paths->len * limit_s);
    g_autofree Gain *gains = merge_inputs(merge, paths);

    double edges = 0;
    for (guint i = 0; i < paths->len; i++) {
        edges += (double)gains[i].edges;
        g_array_index(history->edges, EdgeCount, i).edges = edges;
    }
}
