#include "fuzz/fuzzers/merge.h"

#include "base/files.h"
#include "base/process.h"
#include "base/waiting.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LOOK_EVERY_S 0.05
/* For a tool to free its shared memory. */
#define ENDING_S 1

CorpusMerge *corpus_merge_new(const Fuzzer *fuzzer, const char *scratch, double limit_s)
{
    CorpusMerge *merge = g_new(CorpusMerge, 1);
    *merge = (CorpusMerge){.fuzzer = fuzzer,
                           .scratch = g_build_filename(scratch, "merge-XXXXXX", NULL),
                           .limit_s = limit_s,
                           .deadline = G_MAXINT64,
                           .features = g_hash_table_new(NULL, NULL),
                           .edges = g_hash_table_new(NULL, NULL),
                           .strays = contents_new(),

                           .useful = strings_new()};
    g_mkdtemp(merge->scratch);
    return merge;
}

void corpus_merge_free(CorpusMerge *merge)
{
    if (!merge)
        return;

    folder_remove(merge->scratch);
    g_free(merge->scratch);
    g_hash_table_unref(merge->features);
    g_hash_table_unref(merge->edges);
    g_ptr_array_unref(merge->strays);
    g_ptr_array_unref(merge->useful);
    g_free(merge);
}

bool merge_must_end(const CorpusMerge *merge)
{
    return interrupts_pending() || g_get_monotonic_time() > merge->deadline;
}

Gain *merge_inputs(CorpusMerge *merge, const GPtrArray *paths)
{
    Gain *gains = g_new0(Gain, paths->len + 1);
    if (!paths->len || merge_must_end(merge))
        return gains;

    folder_remove(merge->scratch);
    g_mkdir_with_parents(merge->scratch, 0700);
    merge->fuzzer->kind->merge(merge, paths, gains);

    for (guint i = 0; i < paths->len; i++)
        if (gains[i].kind == GAIN_SOME)
            strings_add(merge->useful, paths->pdata[i]);
    return gains;
}

void merge_note_feature(CorpusMerge *merge, Gain *gain, guint feature)
{
    if (g_hash_table_add(merge->features, GUINT_TO_POINTER(feature)))
        gain->kind = GAIN_SOME;
}

void merge_note_edge(CorpusMerge *merge, Gain *gain, guint edge)
{
    if (g_hash_table_add(merge->edges, GUINT_TO_POINTER(edge))) {
        gain->kind = GAIN_SOME;
        gain->edges++;
    }
}

/* afl-showmap must end its fork server, which is in a session of its own. */
static void prepare_tool(void *data G_GNUC_UNUSED)
{
    dup2(STDOUT_FILENO, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

int merge_run(const CorpusMerge *merge, GStrv argv, GStrv environment)
{
    Child child = {.prepare = prepare_tool};
    if (merge_must_end(merge) ||
        !child_start(&child, (const char **)argv, merge->fuzzer->folder, environment, NULL))
        return -1;

    g_autoptr(GString) ignored = g_string_new(NULL);
    while (!child_read_tail(&child, ignored, 1, deadline_after(LOOK_EVERY_S))) {
        if (merge_must_end(merge)) {
            kill(child.pid, SIGTERM);
            child_read_tail(&child, ignored, 1, deadline_after(ENDING_S));
            child_stop(&child);
            return -1;
        }
    }
    return child_stop(&child);
}

char *merge_numbered_path(const char *folder, size_t number)
{
    return g_strdup_printf("%s/%09zu", folder, number);
}

char *merge_copy_inputs(const CorpusMerge *merge, const char *name, const GPtrArray *paths)
{
    g_autofree char *folder = g_build_filename(merge->scratch, name, NULL);
    g_mkdir_with_parents(folder, 0700);

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *copy = merge_numbered_path(folder, i);
        g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
        if (input && merge->max_len)
            g_string_truncate(input, merge->max_len);
        if (input && !file_overwrite(copy, input->str, input->len, NULL))
            return NULL;
    }
    return g_steal_pointer(&folder);
}
