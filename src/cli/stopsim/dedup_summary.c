#include "cli/stopsim/dedup_summary.h"

#define BUGS_SHOWN 10
#define LOGS_SHOWN 5

static void show_bug(Cli *cli, const Bug *bug, size_t number)
{
    const Testcase *first = bug->testcases->pdata[0];
    g_autoptr(GString) line = g_string_new(first->kind);

    if (*first->function)
        g_string_append_printf(line, " in %s", first->function);
    if (*first->caller)
        g_string_append_printf(line, ", called from %s", first->caller);
    cli_say(cli, "  Bug %zu: %s (reports: %zu)", number, line->str, bug_crashes(bug));
}

void show_dedup(Cli *cli, const Dedup *dedup)
{
    const GPtrArray *bugs = dedup->store->bugs;
    cli_say(cli, "Found %s in %s, by their %stop %s:", count_text(bugs->len, "bug").text,
            count_text(dedup->reports, "report").text, dedup->rule.by_kind ? "kind and " : "",
            count_text(dedup->rule.frames, "frame").text);

    size_t shown = cli_list_length(cli, bugs->len, BUGS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        show_bug(cli, bugs->pdata[i], i + 1);
    cli_end_list(cli, bugs->len, shown);

    const GPtrArray *logs = dedup->without_report;
    shown = cli_list_length(cli, logs->len, LOGS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        cli_say(cli, "No report in %s", (char *)logs->pdata[i]);
    cli_end_list(cli, logs->len, shown);
}
