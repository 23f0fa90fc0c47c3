#include "cli/stopsim/replay_summary.h"

#include <math.h>

#define SUBJECTS_NAMED 5

void show_rule_read(Cli *cli, const Rule *rule, const char *path, const GPtrArray *trials)
{
    g_autoptr(GPtrArray) unseen = rule_unseen_subjects(rule, trials);
    if (!unseen->len) {
        cli_note(cli, "Read %s", path);
        return;
    }

    g_autofree char *names = strings_summary(unseen, SUBJECTS_NAMED);
    cli_note(cli, "Read %s; its default applies to %s", path, names);
}

static void show_tradeoffs(Cli *cli, const ReplayReport *report)
{
    g_autoptr(Grid) grid = replay_report_tradeoffs(report, 0, report->replay->trials->len);

    cli_say(cli, "Time saved and bugs missed in a trial, against running to the end and against "
                 "other measures:");
    cli_show(cli, grid);
}

static void show_costs(Cli *cli, const ReplayReport *report)
{
    g_autoptr(Grid) grid = replay_report_costs(report);
    bool has_intervals = !isnan(curves_budget(report->curves)->low_s[0]);

    cli_say(cli, "At equal cost, the mean time of a trial that keeps a share of the bugs%s:",
            has_intervals ? ", with 95% intervals" : "");
    cli_show(cli, grid);
}

void show_replay(Cli *cli, const ReplayReport *report)
{
    g_autoptr(GPtrArray) sentences = replay_report_conclusion(report);
    for (guint i = 0; i < sentences->len; i++)
        cli_say(cli, "%s", (char *)sentences->pdata[i]);

    if (!cli_wants_details(cli))
        return;
    if (report->curves->len)
        show_costs(cli, report);
    if (replay_can_stop_early(report->replay))
        show_tradeoffs(cli, report);
}
