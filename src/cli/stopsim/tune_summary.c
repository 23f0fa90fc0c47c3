#include "cli/stopsim/tune_summary.h"

#include "cli/stopsim/wording.h"
#include "stopping/rules/completion.h"

#include <math.h>

#define SUBJECTS_NAMED 5

static void show_completion(Cli *cli, const GPtrArray *trials)
{
    size_t stopped_early = completion_count(trials);
    if (!stopped_early)
        return;

    ShortText length = time_text(time_unit_for(trials), trials_longest_s(trials));
    cli_say(cli,
            "Stopped early: %zu of %u trials. The bugs that they would have found in up to %s "
            "are estimated from the rate until then, and are in every figure here.",
            stopped_early, trials->len, length.text);
}

/* Two cells, for `count` trials from `first`. `stops` may be NULL. */
static void add_cost(Grid *grid, const GPtrArray *trials, const Tick *const *stops, size_t first,
                     size_t count)
{
    if (!stops) {
        grid_add_percent(grid, NAN);
        grid_add(grid, "%s", "");
        return;
    }

    CostPoint cost = cost_of_some_stops(trials, stops, first, count);
    grid_add_percent(grid, cost.kept);
    grid_add(grid, "%s", time_text(time_unit_for(trials), cost.mean_s).text);
}

static void show_subjects(Cli *cli, const Tuning *tuning)
{
    const GPtrArray *trials = tuning->trials;
    g_autoptr(Grid) grid = grid_new("<subject|>bugs|>kept|>in|>held out: kept|>in|<stop when");

    for (size_t first = 0, count; first < trials->len; first += count) {
        count = trials_group_size(trials, first, false);
        const Trial *trial = trials->pdata[first];
        const Criterion *criterion = rule_criterion(tuning->rule, trial->subject);
        g_autofree char *stop_when = criterion_text(criterion);

        grid_add(grid, "%s", trial->subject);
        grid_add(grid, "%.0f", trials_bugs(trials, first, count));
        add_cost(grid, trials, tuning->stops, first, count);
        add_cost(grid, trials, tuning->held_out_stops, first, count);
        grid_add(grid, "%s", stop_when);
    }
    cli_show(cli, grid);
}

static void show_criteria(Cli *cli, const Tuning *tuning)
{
    const GPtrArray *trials = tuning->trials;
    size_t subjects = g_hash_table_size(tuning->rule->subjects);
    g_autoptr(GPtrArray) with_floor = strings_new();

    for (size_t i = 0; i < trials->len; i += trials_group_size(trials, i, false)) {
        const Trial *trial = trials->pdata[i];
        const Criterion *criterion = rule_criterion(tuning->rule, trial->subject);
        if (criterion->floor_window_s > 0)
            strings_add(with_floor, trial->subject);

        g_autofree char *stop_when = criterion_text(criterion);
        if (subjects <= SUBJECTS_NAMED)
            cli_say(cli, "%s stops when: %s", trial->subject, stop_when);
    }

    g_autofree char *fallback = criterion_text(&tuning->rule->fallback);
    cli_say(cli, "Other subjects stop when: %s", fallback);

    if (with_floor->len) {
        g_autofree char *names = strings_summary(with_floor, SUBJECTS_NAMED);
        cli_say(cli,
                "Too few bugs to learn from, so these run at least until coverage saturates over a "
                "24th of the campaign's length: %s",
                names);
    }
}

static void show_in_sample(Cli *cli, const Tuning *tuning)
{
    g_autofree char *text = evaluation_text(&tuning->in_sample, "a budget for each subject",
                                            time_unit_for(tuning->trials));
    cli_say(cli, "On the trials it was tuned on, which flatters it, the rule %s.", text);
}

static void show_held_out(Cli *cli, const Tuning *tuning, const CpuCost *cpu_cost)
{
    if (!tuning->held_out_stops) {
        cli_say(cli,
                "With one trial, nothing can be held out: record more before you trust this rule.");
        return;
    }

    g_autofree char *text =
        evaluation_text(&tuning->held_out, "a budget for each subject, tuned alike,",
                        time_unit_for(tuning->trials));
    cli_say(cli,
            "Tuned on half of the trials and replayed on the others, both ways round, the rule %s.",
            text);
    if (evaluation_shows_no_gain(&tuning->held_out))
        cli_say(cli, "So this rule does no better than a fixed budget, or by under 5%%. --kind "
                     "budget tunes one.");

    double saved_s = cpu_saved_s(tuning->trials, tuning->held_out_stops);
    g_autofree char *saving = cpu_cost_saving_text(cpu_cost, saved_s);
    cli_say(cli, "Against running to the end, that saves %s.", saving);
}

void show_tuning(Cli *cli, const Tuning *tuning, const CpuCost *cpu_cost)
{
    const GPtrArray *trials = tuning->trials;

    if (trials_bugs(trials, 0, trials->len) == 0) {
        cli_say(cli, "No trial found a bug, so the rule only waits for coverage to saturate.");
    } else {
        show_held_out(cli, tuning, cpu_cost);
        show_in_sample(cli, tuning);
    }
    if (!g_str_equal(cli->output, "-"))
        cli_say(cli, "To stop a campaign by it, pass --rule %s to vpfuzz run.", cli->output);

    show_completion(cli, trials);
    show_criteria(cli, tuning);
    if (tuning->held_out_stops && !isnan(tuning->lowest_cutoffs[0]))
        cli_say(cli,
                "Held-out trials were scored with the cutoffs that each half chose: %g and %g at "
                "the lowest.",
                tuning->lowest_cutoffs[0], tuning->lowest_cutoffs[1]);

    if (cli_wants_details(cli))
        show_subjects(cli, tuning);
}
