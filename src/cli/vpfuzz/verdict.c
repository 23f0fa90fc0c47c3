/* Prints what a campaign has found. */
#include "fuzz/bugs/verdict.h"
#include "cli/vpfuzz/commands.h"
#include "fuzz/bugs/artifact_files.h"

#define BUGS_SHOWN 3
#define UNEXPLAINED_SHOWN 1

static void show_input(Cli *cli, const json_t *entry, const char *folder)
{
    const char *input = json_text_at(entry, "input");
    const char *command = json_text_at(entry, "command");

    if (!*input)
        cli_say(cli, "    No input was kept for it.");
    else if (!*command)
        cli_say(cli, "    Input: %s/%s", folder, input);
    else if (g_str_equal(json_text_at(entry, "repeats"), "no"))
        cli_say(cli, "    It did not repeat with: %s", command);
    else
        cli_say(cli, "    Repeat it: %s", command);
}

static void show_bug(Cli *cli, const json_t *bug, size_t number, const char *folder)
{
    const char *novelty = json_is_true(json_at(bug, "new")) ? "new" : "known";
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Bug %zu (%s): %s", number, novelty, json_text_at(bug, "kind"));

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
                      const char *folder, const char *subfolder)
{
    double count = json_number_at(status, key);
    if (count > 0)
        cli_say(cli, "%s: %.0f, kept in %s/%s", what, count, folder, subfolder);
}

static void show_pending(Cli *cli, const json_t *status)
{
    double pending = json_number_at(status, "pending");
    bool has_ended = json_at(status, "reason") != NULL;
    const char *advice = has_ended ? " Run the same command again to replay them." : "";

    if (pending > 0)
        cli_say(cli, "Crashes that are saved but not yet replayed: %.0f.%s", pending, advice);
}

char *verdict_on_places(const json_t *bugs)
{
    size_t places = verdict_places(bugs);
    if (places == json_array_size(bugs))
        return NULL;

    return g_strdup_printf("These %zu bugs crash at %s; those at one place often have one cause.",
                           json_array_size(bugs), count_text(places, "place").text);
}

/* Prints the new bugs or the known ones, while `room` lasts. */
static void show_bugs_if(Cli *cli, const json_t *bugs, bool is_new, const char *folder,
                         size_t *room)
{
    for (size_t i = 0; i < json_array_size(bugs) && *room > 0; i++) {
        const json_t *bug = json_array_get(bugs, i);
        if (json_is_true(json_at(bug, "new")) == is_new) {
            show_bug(cli, bug, i + 1, folder);
            (*room)--;
        }
    }
}

static void show_unexplained(Cli *cli, const json_t *status, const char *folder)
{
    show_kept(cli, status, "unexplained", "Crashes that gave no report", folder,
              class_files[ARTIFACT_CRASH].inputs);

    const json_t *crashes = json_at(status, "unexplained_list");
    size_t shown = cli_list_length(cli, json_array_size(crashes), UNEXPLAINED_SHOWN);
    for (size_t i = 0; i < shown; i++)
        show_input(cli, json_array_get(crashes, i), folder);
}

void verdict_show(Cli *cli, const json_t *status, const char *folder)
{
    const json_t *bugs = json_at(status, "bug_list");
    size_t shown = cli_list_length(cli, json_array_size(bugs), BUGS_SHOWN);
    size_t room = shown;
    show_bugs_if(cli, bugs, true, folder, &room);
    show_bugs_if(cli, bugs, false, folder, &room);
    cli_end_list(cli, json_array_size(bugs), shown);

    g_autofree char *places = verdict_on_places(bugs);
    if (places)
        cli_say(cli, "%s", places);

    show_unexplained(cli, status, folder);
    show_kept(cli, status, "timeouts", "Inputs that timed out", folder,
              class_files[ARTIFACT_TIMEOUT].inputs);
    show_kept(cli, status, "ooms", "Inputs that ran out of memory", folder,
              class_files[ARTIFACT_OOM].inputs);
    show_kept(cli, status, "unclaimed", "Files that may be another run's, and do not repeat",
              folder, UNCLAIMED_FOLDER);
    show_pending(cli, status);
}
