/* Groups of trials on one subject side by side. The bugs, exclusive bugs and time to error are the
 * measures of SASTFuzz's sections 5.2.1 to 5.2.3. */
#pragma once

#include "stopping/rules/compare_scores.h"
#include "stopping/timeline/campaigns.h"

typedef struct {
    GPtrArray *campaigns; /* the Campaigns of each path, which own the trials */
    GPtrArray *subjects;  /* their names, sorted */
    GHashTable *groups;   /* subject -> GArray of TrialGroup */
} Comparison;

/* Each path is a group, and is borrowed as its name. With one path, each fuzzer is a group.
 * `target`, as "file:line", is the only one to count; NULL counts all. */
Comparison *comparison_new(const GPtrArray *paths, const CampaignOptions *options,
                           const char *target, GPtrArray *warnings, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* The subject's groups. NULL when it is in one only, and so was not compared. */
const GArray *comparison_groups(const Comparison *comparison, const char *subject);
/* Was no subject compared? */
bool comparison_is_empty(const Comparison *comparison);
/* Does any trial that was compared record a target that counts? */
bool comparison_has_targets(const Comparison *comparison);
/* compare.csv */
GString *comparison_table(const Comparison *comparison);
