#include "cli/stopsim/compare_summary.h"

#include <math.h>

static void add_score(Grid *grid, const TrialGroup *group, Score score)
{
    double mean = group->means[score];
    if (score == SCORE_TARGET_SHARE)
        mean *= 100;

    RankTest test = group->tests[score];
    if (!isnan(test.a12)) {
        grid_add(grid, "%.1f (%.2f, p %.2g)", mean, test.a12, test.p);
        return;
    }

    /* Without targets their cells stay empty, so that the grid leaves those columns out. */
    bool is_of_targets = score == SCORE_TARGETS || score == SCORE_TARGET_SHARE;
    grid_add_number(grid, mean, 1, is_of_targets ? "" : "unknown");
}

static void show_subject(Cli *cli, const char *subject, const GArray *groups)
{
    g_autoptr(Grid) grid = grid_new("<group|>trials|>targets covered|>inputs on a target "
                                    "(%)|>bugs|>time to error (s)|>distinct bugs|>exclusive");
    for (guint i = 0; i < groups->len; i++) {
        const TrialGroup *group = &g_array_index(groups, TrialGroup, i);

        grid_add(grid, "%s", group->name);
        grid_add(grid, "%u", group->trials->len);
        for (Score score = 0; score < N_SCORES; score++)
            add_score(grid, group, score);
        grid_add_number(grid, group->distinct_bugs, 0, "unknown");
        grid_add_number(grid, group->exclusive_bugs, 0, "unknown");
    }

    cli_say(cli, "%s: means of a trial, with A12 and Mann-Whitney's p against %s", subject,
            g_array_index(groups, TrialGroup, 0).name);
    cli_show(cli, grid);
}

void show_comparison(Cli *cli, const Comparison *comparison)
{
    for (guint i = 0; i < comparison->subjects->len; i++) {
        const char *subject = comparison->subjects->pdata[i];
        const GArray *groups = comparison_groups(comparison, subject);

        if (groups)
            show_subject(cli, subject, groups);
        else
            warning_add(cli->warnings, "%s: is in one group only, and is left out", subject);
    }
}
