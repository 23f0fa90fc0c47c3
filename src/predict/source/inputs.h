/* Lists everything on disk that a parse depends on, so that the cache knows when it is stale. */
#pragma once

#include "predict/source/repair.h"

/* Appends the files that were read, those that were looked for, and folders that were searched. */
void inputs_list(CXTranslationUnit parsed, const Diagnosis *diagnosis, const char *root,
                 const char *const *flags, GPtrArray *inputs);
