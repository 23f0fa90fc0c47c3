/* A parsed project, with the findings from given reports and from the analyzers that we run. */
#pragma once

#include "predict/findings/analysis.h"
#include "predict/source/project.h"

typedef struct {
    const GPtrArray *analyzers; /* from analyzers_choose */
    bool analyzers_are_default; /* the user named none */
    GStrv reports;              /* files, folders or "-"; may be NULL */
    GStrv ignored_rules;        /* may be NULL; borrowed for as long as the result lives */
} AnalysisOptions;

typedef struct {
    Project *project;
    Analysis *analysis;
} AnalyzedProject;

AnalyzedProject *analyzed_project_load(const ProjectOptions *project_options,
                                       const AnalysisOptions *options, GPtrArray *warnings,
                                       GError **error);
void analyzed_project_free(AnalyzedProject *analyzed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnalyzedProject, analyzed_project_free)
