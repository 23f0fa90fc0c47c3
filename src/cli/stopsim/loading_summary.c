#include "cli/stopsim/loading_summary.h"

#include "cli/stopsim/wording.h"
#include "stopping/timeline/inventory.h"

#define PATHS_SHOWN 3
/* More subjects than these are summed up in one line. */
#define MAX_SUBJECTS_SHOWN 2

void show_loaded_trials(Cli *cli, const GPtrArray *trials)
{
    TrialInventory inventory = inventory_of_trials(trials);
    g_autofree char *paths = strings_summary(cli->operands, PATHS_SHOWN);
    ShortText length = time_text(time_unit_for(trials), trials_longest_s(trials));
    cli_note(cli, "Read %s: trials: %u, of up to %s; subjects: %zu; fuzzers: %zu", paths,
             trials->len, length.text, inventory.subjects, inventory.fuzzers);

    if (inventory.with_unknown_bugs < trials->len)
        cli_note(cli, "Bugs, counted once in each trial that found them: %.0f",
                 trials_bugs(trials, 0, trials->len));
    if (inventory.with_unknown_bugs)
        cli_note(cli,
                 "Bugs are unknown in %zu of %u trials; they need a crashes.csv that names reports "
                 "or bugs",
                 inventory.with_unknown_bugs, trials->len);
}

static void show_flagging(Cli *cli, const Flagging *flagging)
{
    cli_note(cli, "Read %s: it names %zu of the %zu functions of %s, and flags %zu", flagging->path,
             flagging->matched, flagging->functions, flagging->subject, flagging->flagged);

    g_autofree char *difference =
        flagging_difference(flagging->flagged, flagging->flagged_in_table);
    if (difference)
        cli_note(cli, "  %s", difference);

    if (flagging->bug_functions)
        cli_note(cli,
                 "  The cutoff %g flags 90%% of the %zu functions that crashed. This uses "
                 "knowledge of the bugs, which a live run lacks.",
                 flagging->cutoff, flagging->bug_functions);
}

/* Several builds of one subject often give the same counts. */
static bool is_repeat(const Flagging *flagging, const Flagging *previous)
{
    return g_str_equal(previous->subject, flagging->subject) &&
           previous->matched == flagging->matched && previous->flagged == flagging->flagged;
}

void show_flaggings(Cli *cli, const GPtrArray *flaggings, const char *predictions_file)
{
    if (predictions_file && !flaggings->len) {
        cli_note(cli, "%s is not used, since these campaigns name no functions", predictions_file);
        return;
    }

    /* Cutoffs from the bugs differ by subject, so they are never summed up. */
    FlaggingInventory inventory = inventory_of_flaggings(flaggings);
    if (inventory.subjects > MAX_SUBJECTS_SHOWN && !inventory.has_cutoff_from_bugs) {
        cli_note(cli,
                 "Read predictions for %zu subjects: they flag %.0f%% to %.0f%% of the functions "
                 "that were compiled in, and name the fewest in %s (%.0f%%)",
                 inventory.subjects, inventory.least_flagged_percent,
                 inventory.most_flagged_percent, inventory.least_matched_subject,
                 inventory.least_matched_percent);
        return;
    }

    for (guint i = 0; i < flaggings->len; i++)
        if (i == 0 || !is_repeat(flaggings->pdata[i], flaggings->pdata[i - 1]))
            show_flagging(cli, flaggings->pdata[i]);
}

void show_missing_measures(Cli *cli, const GPtrArray *trials, bool has_predictions)
{
    const char *needs[N_MEASURES] = {[MEASURE_CRASHES] = "a crashes.csv",
                                     [MEASURE_FUNCTIONS] =
                                         "coverage by block, with FuzzTastic's block metadata",
                                     [MEASURE_VULNERABLE] = "functions and --predictions",
                                     [MEASURE_COVERAGE] = "coverage by block or edge"};
    if (has_predictions)
        needs[MEASURE_VULNERABLE] = "functions that the predictions flag";

    for (Measure measure = 0; measure < N_MEASURES; measure++) {
        size_t lacking = trials->len - trials_having(trials, 0, trials->len, measure);
        if (lacking)
            cli_note(cli, "The measure %s is missing in %zu of %u trials; it needs %s",
                     measure_names[measure], lacking, trials->len, needs[measure]);
    }
}
