/* Runs static analyzers on a parsed project, in parallel and through the cache. */
#pragma once

#include "predict/features/analyzers.h"
#include "predict/findings/analysis.h"
#include "predict/source/project.h"

/* Adds a report to `analysis` for each Analyzer in the list. A file on which an analyzer fails is
 * left unanalyzed, with a warning; failing on all files is an error. */
bool analyzers_run(const GPtrArray *analyzers, const Project *project,
                   const ProjectOptions *options, Analysis *analysis, GPtrArray *warnings,
                   GError **error);
