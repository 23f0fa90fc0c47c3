/* Writes a campaign's timeline, and holds it in memory just as a later replay will read it. Samples
 * are appended, so a kill costs at most the last line. */
#pragma once

#include "fuzz/bugs/ledger.h"
#include "program/coverage_map.h"
#include "stopping/timeline/flagging.h"
#include "stopping/timeline/sample_file.h"
#include "stopping/timeline/settings.h"

#include <math.h>

typedef struct {
    const char *subject;            /* NULL names it after the folder */
    const Predictions *predictions; /* may be NULL */
    double cutoff;                  /* NaN takes the predictions' own flags */
    BugRule bug_rule;
} RecordOptions;

#define PLAIN_RECORD ((RecordOptions){.cutoff = NAN, .bug_rule = DEFAULT_BUG_RULE})

typedef struct {
    char *folder;
    RecordOptions options;
    CampaignSettings *settings;
    Trial *trial;
    CoverageMap *functions; /* in the order of blocks.json, with the counts of the last sample */
    Flagging *flagging;     /* NULL without predictions, or while no function is known */
    Sample *written;        /* the counts as a reader of the file has them */
} Record;

/* Reads what the folder holds, and writes nothing. */
Record *record_load(const char *folder, RecordOptions options, const Ledger *ledger,
                    GError **error);
/* The same with PLAIN_RECORD and the folder's own tables of artifacts. */
Record *record_load_plain(const char *folder, GError **error);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Makes the folder ready for more samples. It gets the settings, and a copy of the predictions. */
bool record_begin(Record *record, GError **error);
/* The time of the last sample, or 0. */
double record_length_s(const Record *record);
/* Adds the map's functions, and joins them to the predictions. */
bool record_learn_functions(Record *record, const CoverageMap *coverage_map, GError **error);

/* Adds a sample to the timeline in memory, so that it can be judged. */
bool record_add_sample(Record *record, double time_s, const CoverageMap *coverage_map,
                       const Ledger *ledger, GError **error);
/* Writes that sample. The last of a run has every count. */
bool record_write_sample(Record *record, bool is_last, GError **error);
