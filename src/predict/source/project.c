#include "predict/source/project.h"

void project_free(Project *project)
{
    if (!project)
        return;

    g_clear_pointer(&project->files, g_ptr_array_unref);
    g_clear_pointer(&project->units, g_ptr_array_unref);
    g_clear_pointer(&project->functions, g_ptr_array_unref);
    g_clear_pointer(&project->adopted, g_ptr_array_unref);
    g_clear_pointer(&project->generated_headers, g_ptr_array_unref);
    g_clear_pointer(&project->missing_headers, g_ptr_array_unref);
    g_clear_pointer(&project->loss.conditions, g_ptr_array_unref);

    omitted_free(project->omitted);
    selection_free(project->selection);
    cache_free(project->cache);
    scratch_free(project->scratch);
    g_free(project->root);
    g_free(project->database);
    g_free(project);
}
