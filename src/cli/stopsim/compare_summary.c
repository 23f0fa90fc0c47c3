#include "cli/stopsim/compare_summary.h"

#include <math.h>

#define SIGNIFICANCE_LEVEL 0.05
#define VERDICTS_SHOWN 12

/* A share is shown in percent. */
static double shown_mean(const TrialGroup *group, Score score)
{
    return score == SCORE_TARGET_SHARE ? 100 * group->means[score] : group->means[score];
}

static void add_score(Grid *grid, const TrialGroup *group, Score score)
{
    double mean = shown_mean(group, score);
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

/* Adds the score in words, such as "fewer bugs (8.4 against 14.8, p 0.024)". */
static void add_difference(GPtrArray *differences, const TrialGroup *group, const TrialGroup *first,
                           Score score)
{
    static const char *const words[N_SCORES][2] = {
        [SCORE_TARGETS] = {"fewer targets covered", "more targets covered"},
        [SCORE_TARGET_SHARE] = {"fewer inputs on a target", "more inputs on a target"},
        [SCORE_BUGS] = {"fewer bugs", "more bugs"},
        [SCORE_TIME_TO_ERROR] = {"bugs sooner", "bugs later"},
    };
    static const char *const units[N_SCORES] = {[SCORE_TARGETS] = "",
                                                [SCORE_TARGET_SHARE] = "%",
                                                [SCORE_BUGS] = "",
                                                [SCORE_TIME_TO_ERROR] = " s"};

    RankTest test = group->tests[score];
    const char *difference = test.a12 > 0.5 ? words[score][1] : words[score][0];
    strings_add_printf(differences, "%s (%.1f%s against %.1f%s, p %.2g)", difference,
                       shown_mean(group, score), units[score], shown_mean(first, score),
                       units[score], test.p);
}

static char *verdict_on(const char *subject, const TrialGroup *group, const TrialGroup *first)
{
    g_autoptr(GPtrArray) differences = strings_new();
    for (Score score = 0; score < N_SCORES; score++)
        if (group->tests[score].p < SIGNIFICANCE_LEVEL)
            add_difference(differences, group, first, score);

    if (!differences->len)
        return g_strdup_printf(
            "%s: %s differs from %s by no more than chance, in %u and %u trials.", subject,
            group->name, first->name, group->trials->len, first->trials->len);

    g_autofree char *list = strings_summary(differences, N_SCORES);
    return g_strdup_printf("%s: against %s, %s has %s.", subject, first->name, group->name, list);
}

static void show_verdicts(Cli *cli, const Comparison *comparison)
{
    g_autoptr(GPtrArray) verdicts = strings_new();

    for (guint i = 0; i < comparison->subjects->len; i++) {
        const char *subject = comparison->subjects->pdata[i];
        const GArray *groups = comparison_groups(comparison, subject);
        if (!groups) {
            warning_add(cli->warnings, "%s: is in one group only, and is left out", subject);
            continue;
        }

        const TrialGroup *first = &g_array_index(groups, TrialGroup, 0);
        for (guint j = 1; j < groups->len; j++)
            g_ptr_array_add(verdicts,
                            verdict_on(subject, &g_array_index(groups, TrialGroup, j), first));
    }

    size_t shown = cli_list_length(cli, verdicts->len, VERDICTS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        cli_say(cli, "%s", (char *)verdicts->pdata[i]);
    cli_end_list(cli, verdicts->len, shown);
}

void show_comparison(Cli *cli, const Comparison *comparison)
{
    show_verdicts(cli, comparison);
    if (!cli_wants_details(cli))
        return;

    for (guint i = 0; i < comparison->subjects->len; i++) {
        const char *subject = comparison->subjects->pdata[i];
        const GArray *groups = comparison_groups(comparison, subject);
        if (groups)
            show_subject(cli, subject, groups);
    }
}
