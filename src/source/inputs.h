/* Everything on disk that a parse depends on, for the cache. */
#pragma once

#include "source/repair.h"

/* Appends the files that were read, those that were looked for, and folders that were searched. */
void inputs_list(CXTranslationUnit parsed, const Diagnosis *diagnosis, const char *root,
                 const char *const *flags, GPtrArray *inputs);
