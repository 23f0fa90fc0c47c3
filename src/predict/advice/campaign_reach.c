/* Reads the functions that recorded campaigns reached: ours, a fleet's, or FuzzTastic's. */
#include "base/text.h"
#include "predict/advice/coverage_points.h"
#include "stopping/timeline/discover.h"
#include "stopping/timeline/fuzztastic.h"

#define FOLDERS_NAMED 3

/* Returns the number of functions that the source records, or -1 on failure. */
static gssize read_source(CoveragePoints *points, const Source *source, GPtrArray *warnings,
                          GError **error)
{
    if (source->kind != SOURCE_FUZZTASTIC || !source->blocks_path || !source->files->len)
        return 0;

    g_autoptr(Blocks) blocks = blocks_load(source->blocks_path, error);
    if (!blocks)
        return -1;

    blocks->can_grow = source->is_own;
    Trial *trial = source_new_trial(source);
    g_autofree bool *is_reached = fuzztastic_reach(trial, source->files, blocks, warnings, error);
    trial_free(trial);
    if (!is_reached)
        return -1;

    for (guint i = 0; i < blocks->functions->len; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        coverage_points_add(points, (CoveragePoint){.file = function->file,
                                                    .function = function->name,
                                                    .line = function->line,
                                                    .is_reached = is_reached[i]});
    }
    return blocks->functions->len;
}

static GPtrArray *find_sources(const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = strings_new();
    strings_add(paths, path);

    g_autoptr(GError) cause = NULL;
    GPtrArray *sources = sources_discover(paths, &cause);
    if (sources)
        return sources;

    if (cause->domain == NO_CAMPAIGN)
        return fail_null(error,
                         "%s: holds no coverage; expected a campaign or a fleet of vpfuzz, the "
                         "JSON of llvm-cov export, or an lcov file",
                         path);
    return fail_null(error, "%s", cause->message);
}

bool campaigns_read_reach(CoveragePoints *points, const char *path, GPtrArray *warnings,
                          GError **error)
{
    g_autoptr(GPtrArray) sources = find_sources(path, error);
    if (!sources)
        return false;

    g_autoptr(GPtrArray) without_functions = strings_new();
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        gssize functions = read_source(points, source, warnings, error);
        if (functions < 0)
            return false;
        if (functions == 0)
            strings_add(without_functions, source->folder);
    }

    if (without_functions->len == sources->len)
        return fail(error, "%s: records no functions; measure its corpus with vpfuzz import", path);

    if (without_functions->len) {
        g_autofree char *names = strings_summary(without_functions, FOLDERS_NAMED);
        warning_add(warnings, "no functions are recorded in %s, so more may be reached", names);
    }
    return true;
}
