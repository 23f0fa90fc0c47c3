#include "stopping/timeline/inventory.h"

#include <math.h>

TrialInventory inventory_of_trials(const GPtrArray *trials)
{
    TrialInventory inventory = {0};
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) fuzzers = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        g_hash_table_add(subjects, trial->subject);
        g_hash_table_add(fuzzers, trial->fuzzer);
        if (!trial_knows_bugs(trial))
            inventory.with_unknown_bugs++;
    }

    inventory.subjects = g_hash_table_size(subjects);
    inventory.fuzzers = g_hash_table_size(fuzzers);
    return inventory;
}

static double percent_of_functions(size_t part, const Flagging *flagging)
{
    return 100.0 * (double)part / (double)flagging->functions;
}

FlaggingInventory inventory_of_flaggings(const GPtrArray *flaggings)
{
    FlaggingInventory inventory = {.least_flagged_percent = 100};
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < flaggings->len; i++) {
        const Flagging *flagging = flaggings->pdata[i];
        g_hash_table_add(subjects, flagging->subject);
        if (flagging->bug_functions)
            inventory.has_cutoff_from_bugs = true;

        double flagged = percent_of_functions(flagging->flagged, flagging);
        inventory.least_flagged_percent = fmin(inventory.least_flagged_percent, flagged);
        inventory.most_flagged_percent = fmax(inventory.most_flagged_percent, flagged);

        double matched = percent_of_functions(flagging->matched, flagging);
        if (i == 0 || matched < inventory.least_matched_percent) {
            inventory.least_matched_subject = flagging->subject;
            inventory.least_matched_percent = matched;
        }
    }

    inventory.subjects = g_hash_table_size(subjects);
    return inventory;
}
