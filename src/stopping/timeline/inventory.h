/* Counts what loaded campaigns hold, for the lines that tell the user what was read. */
#pragma once

#include "stopping/timeline/flagging.h"

typedef struct {
    size_t subjects, fuzzers;
    size_t with_unknown_bugs; /* trials */
} TrialInventory;

TrialInventory inventory_of_trials(const GPtrArray *trials);

/* Percentages are of the functions that were compiled into a subject. */
typedef struct {
    size_t subjects;
    bool has_cutoff_from_bugs;
    double least_flagged_percent, most_flagged_percent;
    /* Where the predictions name the fewest functions; NULL when there are no flaggings. */
    const char *least_matched_subject;
    double least_matched_percent;
} FlaggingInventory;

FlaggingInventory inventory_of_flaggings(const GPtrArray *flaggings);
