/* Makes places and their scores from analyzers' findings, from predictions, or from crashes. */
#pragma once

#include "fuzz/steer/places.h"
#include "program/predictions.h"

typedef struct {
    size_t tools;                   /* how many ran; 0 for as many as have a finding */
    double density_weight;          /* of Heuristic 2; the rest goes to Heuristic 1 */
    const Predictions *predictions; /* when set, their probabilities are the scores */
} Scoring;

/* SASTFuzz, section 3.1: flagged blocks, each with its function's score. A table that has scores of
 * its own is taken as a table of places. */
bool places_from_findings(Places *places, const char *path, const Scoring *scoring, GError **error);
/* The entry of each flagged function. */
void places_from_predictions(Places *places, const Predictions *predictions);
/* The top frames of each sanitizer log at this path. */
bool places_from_crashes(Places *places, const char *path, GError **error);
