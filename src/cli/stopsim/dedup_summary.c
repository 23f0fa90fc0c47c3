#include "cli/stopsim/dedup_summary.h"

#define BUGS_SHOWN 10
#define LOGS_SHOWN 5

static void show_bug(Cli *cli, const Bug *bug, size_t number)
{
    const Testcase *example = bug_example(bug);
    g_autofree char *title = testcase_title(example, true);

    cli_say(cli, "  Bug %zu, %s: %s%s%s (reports: %zu)", number, severity_names[example->severity],
            title, *example->caller ? ", called from " : "", example->caller, bug_crashes(bug));
}

static void show_worst_first(Cli *cli, const GPtrArray *bugs)
{
    size_t shown = cli_list_length(cli, bugs->len, BUGS_SHOWN);
    size_t room = shown;

    for (Severity severity = 0; severity < N_SEVERITIES; severity++) {
        for (guint i = 0; i < bugs->len && room > 0; i++) {
            if (bug_example(bugs->pdata[i])->severity == severity) {
                show_bug(cli, bugs->pdata[i], i + 1);
                room--;
            }
        }
    }
    cli_end_list(cli, bugs->len, shown);
}

void show_dedup(Cli *cli, const Dedup *dedup)
{
    const GPtrArray *bugs = dedup->store->bugs;
    ShortText found = count_text(bugs->len, "bug");
    ShortText reports = count_text(dedup->reports, "report");

    if (dedup->rule.frames)
        cli_say(cli, "Found %s in %s, by their %stop %s:", found.text, reports.text,
                dedup->rule.by_kind ? "kind and " : "",
                count_text(dedup->rule.frames, "frame").text);
    else
        cli_say(cli, "Found %s in %s, by their fault:", found.text, reports.text);
    show_worst_first(cli, bugs);

    const GPtrArray *logs = dedup->without_report;
    size_t shown = cli_list_length(cli, logs->len, LOGS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        cli_say(cli, "No report in %s", (char *)logs->pdata[i]);
    cli_end_list(cli, logs->len, shown);
}
