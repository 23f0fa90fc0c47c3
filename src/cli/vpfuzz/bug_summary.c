#include "cli/vpfuzz/bug_summary.h"

#include "fuzz/bugs/artifact_files.h"

#define BUGS_SHOWN 3
#define INPUTS_SHOWN 1

static void show_input(Cli *cli, const Testcase *testcase, const char *folder)
{
    if (!*testcase->input)
        cli_say(cli, "    No input was kept for it.");
    else if (!*testcase->command)
        cli_say(cli, "    Input: %s/%s", folder, testcase->input);
    else if (testcase->repeat == REPEAT_NO)
        cli_say(cli, "    It did not repeat with: %s", testcase->command);
    else
        cli_say(cli, "    Repeat it: %s", testcase->command);
}

/* Prints the new bugs or the known ones, while `room` lasts. */
static void show_bugs_if(Cli *cli, const GPtrArray *bugs, bool is_new, const char *folder,
                         size_t *room)
{
    for (guint i = 0; i<bugs->len && * room> 0; i++) {
        const ListedBug *bug = bugs->pdata[i];
        if (bug->is_new != is_new)
            continue;

        g_autofree char *title = testcase_title(&bug->example, false);
        cli_say(cli, "Bug %u (%s): %s", i + 1, is_new ? "new" : "known", title);
        cli_say(cli, "    Report: %s/%s", folder, bug->example.report);
        show_input(cli, &bug->example, folder);
        (*room)--;
    }
}

char *sentence_on_places(const GPtrArray *bugs)
{
    size_t places = listed_bugs_places(bugs);
    if (places == bugs->len)
        return NULL;

    return g_strdup_printf("These %u bugs crash at %s; those at one place often have one cause.",
                           bugs->len, count_text(places, "place").text);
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
    size_t shown = cli_list_length(cli, listing->bug_list->len, BUGS_SHOWN);
    size_t room = shown;
    show_bugs_if(cli, listing->bug_list, true, folder, &room);
    show_bugs_if(cli, listing->bug_list, false, folder, &room);
    cli_end_list(cli, listing->bug_list->len, shown);

    g_autofree char *places = sentence_on_places(listing->bug_list);
    if (places)
        cli_say(cli, "%s", places);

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
