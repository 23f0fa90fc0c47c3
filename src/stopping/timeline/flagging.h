/* Decides which of a campaign's functions count as potentially vulnerable. */
#pragma once

#include "program/predictions.h"
#include "stopping/timeline/blocks.h"
#include "stopping/timeline/trial.h"

typedef struct {
    char *subject;
    char *path;              /* of the predictions */
    size_t functions;        /* in the fuzzed program */
    size_t matched;          /* those of them that have a prediction */
    size_t flagged;          /* those of them that are flagged */
    size_t flagged_in_table; /* whether or not the program has them */
    double cutoff;           /* NaN when the table's own flags were used */
    size_t bug_functions;    /* with a cutoff chosen from the bugs: how many there were */
    bool *is_flagged;        /* for each function of the blocks */
} Flagging;

/* `cutoff` NaN takes the table's flags. Fails when no function of the campaign has a prediction. */
Flagging *flagging_new(const Blocks *blocks, const Predictions *predictions, const char *subject,
                       double cutoff, GError **error);
void flagging_free(Flagging *flagging);

/* Why two counts of flagged functions differ, as a sentence; NULL when they agree. */
char *flagging_difference(size_t flagged, size_t flagged_in_table);

/* Green Fuzzing, section 4.3.4: the highest cutoff, in tenths, that flags 90% of the functions in
 * which the subject's bugs struck. NaN when no crash has a frame with a prediction. */
double flagging_cutoff_from_bugs(const GPtrArray *trials, const Predictions *predictions,
                                 const char *subject, size_t *bug_functions);
