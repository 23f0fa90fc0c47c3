#include "predict/features/analyzed_project.h"

#include "base/text.h"
#include "predict/features/analyzer_runs.h"
#include "predict/source/project_load.h"

static bool check_reports_exist(GStrv reports, GError **error)
{
    for (size_t i = 0; reports && reports[i]; i++)
        if (!g_str_equal(reports[i], "-") && !g_file_test(reports[i], G_FILE_TEST_EXISTS))
            return fail(error, "%s: No such file or directory", reports[i]);
    return true;
}

static bool add_findings(Analysis *analysis, const Project *project,
                         const ProjectOptions *project_options, const AnalysisOptions *options,
                         GPtrArray *warnings, GError **error)
{
    for (size_t i = 0; options->reports && options->reports[i]; i++)
        if (!analysis_add_path(analysis, options->reports[i], warnings, error))
            return false;

    /* The default is Flawfinder, and a report of it that the user brings takes its place. */
    if (options->analyzers_are_default && strings_find(analysis->tools, "flawfinder") >= 0)
        return true;
    return analyzers_run(options->analyzers, project, project_options, analysis, warnings, error);
}

AnalyzedProject *analyzed_project_load(const ProjectOptions *project_options,
                                       const AnalysisOptions *options, GPtrArray *warnings,
                                       GError **error)
{
    /* Parsing takes long, so a mistyped path is refused before it. */
    if (!check_reports_exist(options->reports, error))
        return NULL;

    g_autoptr(Project) project = project_load(project_options, warnings, error);
    if (!project)
        return NULL;

    g_autoptr(Analysis) analysis =
        analysis_new(project->root, project->files, project->functions, options->ignored_rules);
    if (!add_findings(analysis, project, project_options, options, warnings, error))
        return NULL;

    AnalyzedProject *analyzed = g_new(AnalyzedProject, 1);
    analyzed->project = g_steal_pointer(&project);
    analyzed->analysis = g_steal_pointer(&analysis);
    return analyzed;
}

void analyzed_project_free(AnalyzedProject *analyzed)
{
    if (!analyzed)
        return;

    analysis_free(analyzed->analysis);
    project_free(analyzed->project);
    g_free(analyzed);
}
