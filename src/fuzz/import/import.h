/* Rebuilds the timeline of a finished campaign from its saved inputs. */
#pragma once

#include "fuzz/campaign/record.h"

typedef struct {
    const char *output;         /* AFL++'s, or a corpus folder */
    const char *const *command; /* the target's; @@ stands for the input */
    const char *scratch;
    double sample_s, limit_s;
} ImportOptions;

typedef struct {
    size_t instances, inputs, crashes;
    GPtrArray *not_reproduced, *timed_out; /* paths are added to these */
    GPtrArray *warnings;
} ImportTally;

/* Fills the record and the ledger of a new campaign. */
bool import_folder(const ImportOptions *options, Record *record, Ledger *ledger, ImportTally *tally,
                   GError **error);
