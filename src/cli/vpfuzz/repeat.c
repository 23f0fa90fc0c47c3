/* vpfuzz repeat: runs a stored bug on any build, with the exit statuses that git bisect run takes.
 */
#include "fuzz/fleet/repeat.h"
#include "base/files.h"
#include "cli/vpfuzz/commands.h"
#include "fuzz/bugs/verdict.h"

/* git bisect run skips such a commit, and would take 1 for a bad one. */
#define CANNOT_TELL_STATUS 125

static void show_crash(Cli *cli, const StoredBug *bug, const char *binary,
                       const Repetition *repetition)
{
    g_autofree char *title = testcase_title(repetition->crash, true);
    if (repetition->is_same_bug)
        cli_say(cli, "Bug %s repeats on %s: %s.", bug->id, binary, title);
    else
        cli_say(cli, "The input of bug %s crashes %s in another way: %s.", bug->id, binary, title);
    cli_say(cli, "Input: %s", repetition->input);

    g_auto(GStrv) lines = g_strsplit(repetition->report, "\n", -1);
    for (char **line = lines; *line; line++) {
        cli_say(cli, "%s", *line);
        if (g_str_has_prefix(*line, "SUMMARY: ") && !cli_wants_details(cli))
            break;
    }
}

bool run_repeat(Cli *cli, GError **error)
{
    char *target = NULL;
    const GOptionEntry entries[] = {
        OPTION_TEXT("target", &target, "BINARY",
                    "Run it on this build (default: the one that it was found on)"),
        G_OPTION_ENTRY_NULL};
    Syntax syntax = {.options = entries, .min_operands = 2, .max_operands = 2};
    if (!cli_parse(cli, &syntax, error))
        return false;

    cli->status = CANNOT_TELL_STATUS;
    g_autoptr(StoredBug) bug = stored_bug_find(cli->operands->pdata[0], cli->operands->pdata[1],
                                               target ? path_name(target) : NULL, error);
    if (!bug)
        return false;
    if (!target && !bug->binary)
        return fail(error, "the target of bug %s is gone or not known; name one with --target",
                    bug->id);

    const char *named = target ? target : bug->binary;
    g_autofree char *binary = g_canonicalize_filename(named, NULL);
    g_auto(Repetition) repetition = {0};
    if (!repeat_bug(bug, binary, &repetition, cli->warnings, error)) {
        g_prefix_error(error, "cannot tell whether %s has bug %s: ", named, bug->id);
        return false;
    }

    cli->status = repetition.report ? FOUND_STATUS : 0;
    if (repetition.report)
        show_crash(cli, bug, named, &repetition);
    else
        cli_say(cli, "Bug %s does not repeat on %s: %s ran clean.", bug->id, named,
                count_text(bug->testcases->len, "input").text);
    return true;
}
