/* Writes a trial folder, and holds the timeline that replaying it will give. Samples and crashes
 * are appended, so whatever happens costs at most the last line. */
#pragma once

#include "campaign/campaigns.h"
#include "campaign/settings.h"
#include "program/census.h"

typedef struct {
    char *folder;
    Trial *trial;
    Census *functions; /* in the order of blocks.json, with the counts of the last sample */
    const Predictions *predictions;
    Flagging *flagging; /* NULL without predictions, or while no function is known */
    GHashTable *crash_ids, *bugs;
    size_t crashes;
} Record;

/* Goes on from what the folder holds. `settings` are added to its campaign.json, and `predictions`
 * (may be NULL) copied into it. */
Record *record_open(const char *folder, json_t *settings, const Predictions *predictions,
                    GPtrArray *warnings, GError **error);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Makes the folder, unless it holds other things than a campaign. */
bool record_prepare_folder(const char *folder, GError **error);
/* The time of the last sample, or 0. */
double record_length_s(const Record *record);
/* Adds the census's functions, and joins them to the predictions. */
bool record_learn_functions(Record *record, const Census *census, GError **error);
bool record_sample(Record *record, double time_s, const Census *census, GError **error);
/* A crash whose input is recorded already is passed over. `report` is "" when there is none. */
bool record_crash(Record *record, double time_s, const char *id, const char *report,
                  GError **error);
