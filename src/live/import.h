/* Rebuilds the timeline of a finished AFL++ campaign from its saved inputs. */
#pragma once

#include "live/record.h"
#include "live/replayer.h"

typedef struct {
    size_t instances, inputs, crashes;
    GPtrArray *not_reproduced, *timed_out; /* paths are added to these */
} ImportTally;

bool import_afl(const char *output, Record *record, const ReplayOptions *replay, double sample_s,
                ImportTally *tally, GError **error);
