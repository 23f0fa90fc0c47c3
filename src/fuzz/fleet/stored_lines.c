#include "fuzz/fleet/stored_lines.h"

#include "base/files.h"
#include "fuzz/exec/tracer.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/launch.h"
#include "fuzz/fleet/state_file.h"
#include "stopping/timeline/settings.h"

#define INPUT_LIMIT_S 5

/* An input that has gone was pruned meanwhile. */
static bool run_files(Tracer *tracer, const GPtrArray *paths, size_t max_len, bool are_crashes,
                      GError **error)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
        TraceEnd end;

        if (input && max_len)
            g_string_truncate(input, max_len);
        if (input && !tracer_run(tracer, input, are_crashes, &end, error))
            return false;
    }
    return true;
}

static bool trace_target(const Target *target, const char *folder, LineCoverage *coverage,
                         GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);
    g_autoptr(TargetLaunch) launch =
        scratch ? target_launch_new(target, scratch->path, (LaunchStyle){0}, error) : NULL;
    if (!launch)
        return false;

    g_autoptr(GPtrArray) inputs = strings_new();
    for (Shelf shelf = SHELF_SPARE; shelf <= SHELF_CORPUS; shelf++) {
        g_autoptr(GPtrArray) stored = corpus_list(folder, shelf);
        for (guint i = 0; i < stored->len; i++)
            g_ptr_array_add(inputs, g_build_filename(folder, stored->pdata[i], NULL));
    }

    g_autoptr(GPtrArray) crashes = corpus_list_crashes(folder, false);
    g_autoptr(Tracer) tracer =
        tracer_new(target->kind->invocation(launch->fuzzer, 0), scratch->path, INPUT_LIMIT_S,
                   line_coverage_breakpoints(coverage));

    /* libFuzzer runs the empty input at each start, and stores it nowhere. */
    g_autoptr(GString) empty = g_string_new(NULL);
    TraceEnd end;
    return tracer_run(tracer, empty, false, &end, error) &&
           run_files(tracer, inputs, target_max_len(target), false, error) &&
           run_files(tracer, crashes, 0, true, error);
}

bool stored_lines_trace(const char *folder, LineCoverage *coverage, GPtrArray *warnings,
                        GError **error)
{
    if (!file_exists_below(folder, FLEET_STATE_FILE))
        return fail(error, "%s: is no fleet's folder", folder);

    g_autoptr(FleetState) state = state_file_read(folder, error);
    for (guint i = 0; state && i < state->call.targets->len; i++) {
        const KeptTarget *kept =
            kept_target(state, ((CallTarget *)state->call.targets->pdata[i])->name);
        if (!g_file_test(kept->path, G_FILE_TEST_EXISTS))
            return fail(
                error,
                "%s: the target %s has gone; put it back, or call the fleet on its present targets",
                kept->path, kept->name);

        g_autoptr(Target) target = target_load(kept->path, target_kind_of(kept->path), warnings);
        g_autofree char *own = fleet_target_folder(&(Fleet){.folder = folder}, kept->name);

        if (!trace_target(target, own, coverage, error)) {
            g_prefix_error(error, "the target %s cannot be traced: ", kept->name);
            return false;
        }
    }
    return state != NULL;
}
