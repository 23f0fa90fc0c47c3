#include "live/corpus_folder.h"

#include "base/files.h"
#include "base/text.h"
#include "campaign/trial.h"

#include <math.h>

/* Files from before a longer pause are the seeds of what came after it. */
#define LONGEST_PAUSE_S (7 * 86400.0)
/* No fuzzer keeps up this many new inputs a second. */
#define COPIED_FILES_A_SECOND 200

static SavedInput saved_input(const char *path)
{
    static const char *const names[N_FINDING_CLASSES][4] = {
        [FINDING_CRASH] = {"*crash-" SHA1_PATTERN, "*leak-" SHA1_PATTERN, "SIG[!V]*.PC.*"},
        [FINDING_TIMEOUT] = {"*timeout-" SHA1_PATTERN, "SIGVTALRM.PC.*"},
        [FINDING_OOM] = {"*oom-" SHA1_PATTERN}};
    SavedInput input = {.time_s = (double)file_written_ns(path) / 1e9, .path = g_strdup(path)};

    for (FindingClass class = 0; class < N_FINDING_CLASSES; class ++) {
        if (text_matches_any(path_name(path), names[class])) {
            input.is_finding = true;
            input.class = class;
        }
    }
    return input;
}

/* Makes the times count from this input, and those before it seeds. */
static void start_at(GArray *inputs, guint first)
{
    SavedInput *input = (SavedInput *)inputs->data;
    double start_s = input[first].time_s;

    for (guint i = 0; i < inputs->len; i++)
        input[i].time_s = MAX(input[i].time_s - start_s, 0);
}

static void set_times(History *history, const char *folder, GPtrArray *warnings)
{
    const SavedInput *input = (SavedInput *)history->inputs->data;
    guint last = history->inputs->len - 1, first = last;
    double longest_pause_s = 0;
    for (; first > 0 && input[first].time_s - input[first - 1].time_s <= LONGEST_PAUSE_S; first--)
        longest_pause_s = MAX(longest_pause_s, input[first].time_s - input[first - 1].time_s);

    double span_s = input[last].time_s - input[first].time_s;
    bool was_copied =
        span_s < 1 || (longest_pause_s < 1 && last - first > COPIED_FILES_A_SECOND * span_s);
    if (was_copied)
        warning_add(warnings,
                    "%s: the files' times give no timeline, as after a copy or a checkout; the "
                    "coverage is that of all of them, in one sample",
                    folder);
    else if (first > 0)
        warning_add(warnings,
                    "%s: %u files are over a week older than the rest, and count as seeds", folder,
                    first);

    start_at(history->inputs, was_copied ? last : first);
    history->length_s = MAX(ceil(input[last].time_s), 1);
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
    if (!fuzzer->kind->count_edges)
        return;

    g_autoptr(GPtrArray) paths = strings_new();
    for (guint i = 0; i < history->inputs->len; i++) {
        const SavedInput *input = &g_array_index(history->inputs, SavedInput, i);
        if (input->is_finding)
            continue;

        EdgeCount count = {.time_s = MIN(input->time_s, history->length_s)};
        g_ptr_array_add(paths, g_canonicalize_filename(input->path, NULL));
        g_array_append_val(history->edges, count);
    }

    g_autofree size_t *edges = fuzzer->kind->count_edges(fuzzer, paths, scratch, limit_s);
    for (guint i = 0; i < paths->len; i++)
        g_array_index(history->edges, EdgeCount, i).edges = (double)edges[i];
}
