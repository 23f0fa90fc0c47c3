/* Takes back files that were left out by guess, as a linker takes objects from an archive: vendored
 * code and examples that a harness runs, and what is named like a test but is called by the project
 * itself. */
#pragma once

#include "source/project.h"

typedef struct Adoption Adoption;

Adoption *adoption_new(const Project *project);
void adoption_free(Adoption *adoption);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adoption, adoption_free)

/* The files to keep from now on, given the functions that are parsed so far. Some may be parsed
 * already, as headers are. No file is returned twice. */
GPtrArray *adoption_next(Adoption *adoption, const GPtrArray *functions);
