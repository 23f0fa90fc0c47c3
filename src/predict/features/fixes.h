/* Labels a feature table from the commits that fixed vulnerabilities. */
#pragma once

#include "predict/features/labels.h"

/* Marks the functions that each listed commit changed, as they were called before it. The list has
 * one commit a line, as `git log --oneline` prints them, or is a table with the column `commit`. */
bool label_from_fixes(Labelling *labelling, const char *path, const char *repository,
                      size_t max_functions, size_t jobs, GError **error);
