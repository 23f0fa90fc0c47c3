#include "fuzz/fleet/stored_reach.h"

#include "base/files.h"
#include "base/waiting.h"
#include "fuzz/engine/trace_worker.h"
#include "stopping/timeline/settings.h"

#define LOOK_EVERY_S 0.05

bool stored_reach_trace(const Checker *checker, GError **error)
{
    MemoryFile *fuzzer_list = memory_file_new(error);
    if (!fuzzer_list)
        return false;

    g_autofree char *fuzzer = fuzzer_to_text(checker->launch->fuzzer, false);
    g_autofree char *line = g_strconcat(fuzzer, "\n", NULL);
    g_autofree char *instance = g_build_filename(checker->folder, INSTANCES_FOLDER, "stored", NULL);
    g_autoptr(CoverageMap) functions = coverage_map_new();
    bool is_listed = file_append(fuzzer_list->path, line, error);

    TraceWorker *worker =
        trace_worker_new(checker->folder, instance, checker->launch->scratch->path, fuzzer_list);
    trace_worker_ask(worker);
    while (!trace_worker_poll(worker, functions) && !interrupts_pending())
        pause_for(LOOK_EVERY_S);

    trace_worker_free(worker);
    memory_file_free(fuzzer_list);
    return is_listed && (!interrupts_pending() || fail(error, "it was interrupted"));
}
