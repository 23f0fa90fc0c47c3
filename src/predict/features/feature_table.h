/* Writes the text of features.csv. */
#pragma once

#include "predict/features/evidence.h"

/* A row for each listed function. An analyzer outside Green Fuzzing's five adds a column. */
GString *feature_table(const Evidence *evidence, const char *subject);
