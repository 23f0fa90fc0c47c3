/* Runs Flawfinder, Cppcheck and the Clang analyzer on a parsed project. */
#pragma once

#include "findings/analysis.h"
#include "source/project.h"

/* The analyzers in a list such as "flawfinder,clang", "all" or "none"; NULL gives the default.
 * One that is asked for and not installed is an error. */
GPtrArray *analyzers_choose(const char *list, GError **error);

/* A file on which an analyzer fails is left unanalyzed, with a warning; failing on all is an error.
 */
bool analyzers_run(const GPtrArray *analyzers, const Project *project,
                   const ProjectOptions *options, Analysis *analysis, GPtrArray *warnings,
                   GError **error);
