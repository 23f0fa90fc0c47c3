/* Finds the cutoff that flags a given share of the vulnerable functions. A model keeps one for each
 * percent from 1 to 100. Green Fuzzing, section 4.3.4, picks its cutoffs by recall too, but on the
 * program to be fuzzed; ours come from the held-out rows of cross-validation. */
#pragma once

#include "predict/learn/model.h"

/* `positive_scores` is an array of double, not empty: the scores of held-out vulnerable rows. */
void recall_set_cutoffs(Model *model, const GArray *positive_scores);

/* The cutoff that reached at least `recall`, which lies in 0..1. False when the model has none. */
bool recall_find_cutoff(const Model *model, double recall, double *cutoff);
