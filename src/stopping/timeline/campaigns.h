/* Loads recorded campaigns of any format: the one entry to campaign/ for replay. */
#pragma once

#include "crash/identity.h"
#include "stopping/timeline/flagging.h"

typedef struct {
    const Predictions *predictions; /* may be NULL */
    double cutoff;                  /* NaN takes the predictions' own flags */
    GHashTable *cutoffs;            /* subject -> double, in place of `cutoff`; may be NULL */
    bool cutoff_from_bugs;
    BugRule bug_rule;
    size_t jobs;
    bool use_stored_predictions; /* those in a folder of vpfuzz, when `predictions` is NULL */
} CampaignOptions;

typedef struct {
    GPtrArray *trials;    /* by subject, fuzzer and name; none is empty */
    GPtrArray *flaggings; /* one for each subject and build that predictions were joined to */
} Campaigns;

Campaigns *campaigns_load(const GPtrArray *paths, const CampaignOptions *options,
                          GPtrArray *warnings, GError **error);
void campaigns_free(Campaigns *campaigns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaigns, campaigns_free)
