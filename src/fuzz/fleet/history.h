/* A target's history: its CPU time, bugs and edges after each turn, over all calls. In fleet.json
 * and result.json it is an array of samples, each an array of those three numbers. */
#pragma once

#include "base/json.h"

typedef struct {
    double age_s, bugs, edges;
} HistorySample;

/* Both give zeroes where there is no such sample. */
HistorySample history_sample(const json_t *history, size_t index);
HistorySample history_last(const json_t *history);

/* Adds a sample. With `may_thin`, it replaces a last one that adds little to the one before. */
void history_add(json_t *history, HistorySample sample, bool may_thin);
/* Did the edges grow by over 1% in the last quarter of its age? */
bool history_still_grows(const json_t *history);
