#include "cli/stopsim/dedup_summary.h"

#define BUGS_SHOWN 30

void show_dedup(Cli *cli, const Dedup *dedup)
{
    g_autoptr(Grid) grid = grid_new(">bug|>reports|<kind|<in|<called from");
    for (guint i = 0; i < MIN(dedup->bugs->len, BUGS_SHOWN); i++) {
        const UniqueBug *bug = &g_array_index(dedup->bugs, UniqueBug, i);

        grid_add(grid, "%u", i + 1);
        grid_add(grid, "%zu", bug->reports);
        grid_add(grid, "%s", bug->first_report->kind);
        grid_add(grid, "%s", dedup_frame_name(bug->first_report, 0));
        grid_add(grid, "%s", dedup_frame_name(bug->first_report, 1));
    }

    cli_say(cli, "Read %zu reports: %u bugs by %stop %zu frames", dedup->reports, dedup->bugs->len,
            dedup->rule.by_kind ? "kind and " : "", dedup->rule.frames);
    cli_show(cli, grid);

    for (guint i = 0; i < dedup->without_report->len; i++)
        cli_say(cli, "No report in %s", (char *)dedup->without_report->pdata[i]);
}
