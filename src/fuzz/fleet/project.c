#include "fuzz/fleet/project.h"

#include "base/files.h"
#include "base/process.h"
#include "stopping/timeline/settings.h"

#include <string.h>

#define RANKING_LIMIT_S 3600

/* Runs another of our commands, which is installed beside this one. */
static bool run_sibling(const char *const *words, GError **error)
{
    g_autofree char *relative = g_build_filename("../../bin", words[0], NULL);
    g_auto(GStrv) argv = g_strdupv((char **)words);
    g_free(argv[0]);
    argv[0] = bundled_path(relative);

    g_autoptr(GString) output = process_run((const char **)argv, NULL, RANKING_LIMIT_S, error);
    return output != NULL;
}

/* The work is done in other processes, so that this one loads no compiler. */
Predictions *fleet_project_rank(const char *root, const char *folder, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(root, NULL);
    g_autofree char *features = g_build_filename(folder, "features.csv", NULL);
    g_autofree char *predictions = g_build_filename(folder, PREDICTIONS_FILE, NULL);

    const char *extract[] = {"vpfeat", "extract", absolute,  "--analyzers", "none",
                             "-o",     features,  "--quiet", NULL};
    if (!run_sibling(extract, error))
        return NULL;

    const char *predict[] = {"vppredict", features,    "--model", "default",
                             "-o",        predictions, "--quiet", NULL};
    if (!run_sibling(predict, error))
        return NULL;

    return predictions_load(predictions, error);
}
