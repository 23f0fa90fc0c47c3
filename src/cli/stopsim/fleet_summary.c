#include "cli/stopsim/fleet_summary.h"

#include <math.h>

void show_fleets(Cli *cli, const SharingOutcome *outcome, double each_s, const CpuCost *cpu_cost)
{
    SharingGain gain = sharing_study_gain(outcome, each_s);

    cli_note(cli, "Fleets, one for each experiment and fuzzer: %.0f, of %.3g subjects each.",
             outcome->fleets, outcome->subjects);
    cli_say(cli,
            "With %s a subject, an equal split finds %.1f distinct bugs in %.1f subjects, and the "
            "forecast %.1f in %.1f.",
            cpu_time_text(each_s).text, gain.bugs[POLICY_EQUAL],
            gain.subjects_with_bug[POLICY_EQUAL], gain.bugs[POLICY_FORECAST],
            gain.subjects_with_bug[POLICY_FORECAST]);

    double forecast_needs = gain.budget_needed[POLICY_FORECAST];
    double equal_needs = gain.budget_needed[POLICY_EQUAL];
    if (isnan(forecast_needs)) {
        cli_say(cli, "So the forecast does no better than an equal split here.");
        return;
    }

    cli_say(cli,
            "The forecast has the equal split's bugs after %.2f of the budget, and the equal split "
            "after %.2f.",
            forecast_needs, equal_needs);
    if (forecast_needs < equal_needs) {
        g_autofree char *saving = cpu_cost_saving_text(cpu_cost, gain.saved_s);
        cli_say(cli, "That saves a fleet %s.", saving);
    }
}
