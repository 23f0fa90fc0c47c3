#pragma once

#include "features/evidence.h"

/* features.csv: a row for each listed function. An analyzer outside the paper's five adds a column.
 */
GString *feature_table(const Evidence *evidence, const char *subject);
