/* What a campaign found, for people. */
#include "triage/verdict.h"
#include "cli/vpfuzz/commands.h"
#include "triage/store.h"

static void show_input(Cli *cli, const json_t *entry, const char *folder)
{
    const char *repeats = json_text_at(entry, "repeats");

    if (!*json_text_at(entry, "input"))
        cli_say(cli, "    No input was kept for it.");
    else if (*json_text_at(entry, "command"))
        cli_say(cli, "    %s %s",
                g_str_equal(repeats, "no") ? "It did not repeat with:" : "Repeat it:",
                json_text_at(entry, "command"));
    else
        cli_say(cli, "    Input: %s/%s", folder, json_text_at(entry, "input"));
}

static void show_bug(Cli *cli, const json_t *bug, size_t number, const char *folder)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Bug %zu (%s): %s", number,
                    json_is_true(json_at(bug, "new")) ? "new" : "known", json_text_at(bug, "kind"));
    if (*json_text_at(bug, "function"))
        g_string_append_printf(line, " in %s", json_text_at(bug, "function"));
    if (*json_text_at(bug, "file"))
        g_string_append_printf(line, " at %s", json_text_at(bug, "file"));
    if (json_number_at(bug, "line") > 0)
        g_string_append_printf(line, ":%.0f", json_number_at(bug, "line"));

    cli_say(cli, "%s", line->str);
    cli_say(cli, "    Report: %s/%s", folder, json_text_at(bug, "report"));
    show_input(cli, bug, folder);
}

static void show_kept(Cli *cli, const json_t *status, const char *key, const char *what,
                      const char *folder, const char *below)
{
    if (json_number_at(status, key) > 0)
        cli_say(cli, "%s: %.0f, kept in %s/%s", what, json_number_at(status, key), folder, below);
}

char *verdict_on_places(const json_t *bugs)
{
    size_t places = verdict_places(bugs);
    if (places == json_array_size(bugs))
        return NULL;

    return g_strdup_printf(
        "These %zu bugs crash at %zu place%s; those at one place often have one cause.",
        json_array_size(bugs), places, places > 1 ? "s" : "");
}

void verdict_show(Cli *cli, const json_t *status, const char *folder)
{
    const json_t *bugs = json_at(status, "bug_list");
    for (size_t i = 0; i < json_array_size(bugs); i++)
        show_bug(cli, json_array_get(bugs, i), i + 1, folder);

    g_autofree char *places = verdict_on_places(bugs);
    if (places)
        cli_say(cli, "%s", places);

    const json_t *unexplained = json_at(status, "unexplained_list");
    show_kept(cli, status, "unexplained", "Crashes that gave no report", folder,
              class_files[FINDING_CRASH].inputs);
    for (size_t i = 0; i < json_array_size(unexplained); i++)
        show_input(cli, json_array_get(unexplained, i), folder);

    show_kept(cli, status, "timeouts", "Inputs that timed out", folder,
              class_files[FINDING_TIMEOUT].inputs);
    show_kept(cli, status, "ooms", "Inputs that ran out of memory", folder,
              class_files[FINDING_OOM].inputs);
    show_kept(cli, status, "unclaimed", "Files that may be another run's, and do not repeat",
              folder, UNCLAIMED_FOLDER);
    if (json_number_at(status, "pending") > 0)
        cli_say(cli, "Crashes that are saved but not yet replayed: %.0f.%s",
                json_number_at(status, "pending"),
                json_at(status, "reason") ? " Run the same command again to replay them." : "");
}
