/* Chooses a project's translation units, from its compilation database or by guess, and has workers
 * parse them. */
#pragma once

#include "predict/source/project.h"

/* Fills in what parsing tells of a project whose files, selection and scratch folder are set: its
 * units, its functions, and the figures of what was left out. */
bool loader_parse_project(Project *project, const ProjectOptions *options, GPtrArray *warnings,
                          GError **error);
