#include "cli/vpfuzz/bug_summary.h"

#include "fuzz/bugs/artifact_files.h"

#define BUGS_SHOWN 3
#define INPUTS_SHOWN 1

char *bug_description(const ListedBug *bug, bool is_short)
{
    g_autofree char *title = testcase_title(&bug->example, is_short);
    GString *text = g_string_new(title);

    if (bug->example.is_in_harness)
        g_string_append(text, ", in the harness's file");
    if (bug->example.repeat == REPEAT_NO)
        g_string_append(text, ", does not repeat");
    if (bug->example.repeat == REPEAT_SOMETIMES)
        g_string_append(text, ", repeats only sometimes");
    if (bug->is_stale)
        g_string_append(text, ", as seen on an older build");
    if (bug->on_base == ON_BASE_PARTLY)
        g_string_append(text, ", with a variant or a leak that the base lacks");
    if (bug->on_base == ON_BASE_YES)
        g_string_append(text, ", on the base too");
    if (*bug->reason)
        g_string_append_printf(text, " (%s)", bug->reason);
    return g_string_free(text, false);
}

static const char *command_opening(const Testcase *testcase)
{

    if (testcase->repeat == REPEAT_SOMETIMES)
        return "It repeats only sometimes with";
    return testcase->repeat == REPEAT_NO ? "It did not repeat with" : "Repeat it";
}

const char *bug_command_opening(const ListedBug *bug)
{
    if (bug->state == BUG_FIXED)
        return "It no longer repeats with";
    return bug->is_stale ? "It last repeated on an older build, with"
                         : command_opening(&bug->example);
}

static void show_input(Cli *cli, const Testcase *testcase, const char *folder)
{
    if (!*testcase->input)
        cli_say(cli, "    No input was kept for it.");
    else if (!*testcase->command)
        cli_say(cli, "    Input: %s/%s", folder, testcase->input);
    else
        cli_say(cli, "    %s: %s", command_opening(testcase), testcase->command);
}

static void show_bugs(Cli *cli, const GPtrArray *bugs, const char *folder)
{
    g_autoptr(GPtrArray) shown =
        listed_bugs_pick(bugs, cli_list_length(cli, bugs->len, BUGS_SHOWN));

    for (guint i = 0; i < shown->len; i++) {
        const ListedBug *bug = shown->pdata[i];
        g_autofree char *description = bug_description(bug, false);

        cli_say(cli, "Bug %.8s (%s): %s", bug->id, bug->is_new ? "new" : "known", description);
        cli_say(cli, "    Report: %s/%s", folder, bug->example.report);
        show_input(cli, &bug->example, folder);
    }
    cli_end_list(cli, bugs->len, shown->len);
}

/* `inputs` may be NULL. */
static void show_kept(Cli *cli, const char *what, size_t count, const GPtrArray *inputs,
                      const char *folder, const char *subfolder)
{
    if (count > 0)
        cli_say(cli, "%s: %zu, kept in %s/%s", what, count, folder, subfolder);
    if (!inputs)
        return;

    size_t shown = cli_list_length(cli, inputs->len, INPUTS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        show_input(cli, inputs->pdata[i], folder);
}

void listing_show(Cli *cli, const Status *status, const char *folder)
{
    const Listing *listing = &status->listing;
    show_bugs(cli, listing->bug_list, folder);
    show_kept(cli, "Crashes that gave no report", listing->unexplained, listing->unexplained_list,
              folder, class_files[ARTIFACT_CRASH].inputs);
    show_kept(cli, "Inputs that timed out", listing->found.timeouts, listing->timeout_list, folder,
              class_files[ARTIFACT_TIMEOUT].inputs);
    show_kept(cli, "Inputs that ran out of memory", listing->found.ooms, listing->oom_list, folder,
              class_files[ARTIFACT_OOM].inputs);
    show_kept(cli, "Files that may be another run's, and do not repeat", listing->unclaimed, NULL,
              folder, UNCLAIMED_FOLDER);

    if (listing->pending > 0)
        cli_say(cli, "Crashes that are saved but not yet rerun: %zu.%s", listing->pending,
                status->reason ? " Run the same command again to rerun them." : "");
}
