/* Parses a checkout into its functions. This is the main entry to source/ for the toolkit. */
#pragma once

#include "predict/source/project.h"

Project *project_load(const ProjectOptions *options, GPtrArray *warnings, GError **error);
