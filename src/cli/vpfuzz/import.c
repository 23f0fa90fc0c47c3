#include "live/import.h"
#include "cli/vpfuzz/commands.h"
#include "live/status.h"

#include <errno.h>
#include <glib/gstdio.h>

static void list_paths(Cli *cli, const char *before, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        cli_say(cli, "%s %s", before, (char *)paths->pdata[i]);
}

static bool import(Cli *cli, const char *folder, ReplayOptions replay, double sample_s,
                   const char *subject, GError **error)
{
    const char *output = cli->operands->pdata[0];
    g_autoptr(json_t) settings = json_pack("{so so*}", "sample_s", json_from_number(sample_s),
                                           "subject", subject ? json_from_text(subject) : NULL);
    g_autoptr(Record) record = record_open(folder, settings, NULL, cli->warnings, error);
    g_autoptr(GPtrArray) not_reproduced = strings_new();
    g_autoptr(GPtrArray) timed_out = strings_new();
    ImportTally tally = {.not_reproduced = not_reproduced, .timed_out = timed_out};
    if (!record || !import_afl(output, record, &replay, sample_s, &tally, error))
        return false;
    cli_say(cli,
            "Read %s: instances: %zu; distinct queue entries: %zu, crashes: %zu, of which %u do "
            "not reproduce",
            output, tally.instances, tally.inputs, tally.crashes, not_reproduced->len);
    list_paths(cli, "Does not reproduce:", not_reproduced);
    list_paths(cli, "Timed out, and adds no coverage:", timed_out);
    g_autoptr(json_t) result = status_new(record, NULL, sample_s);
    if (!status_finish(result, record, "fuzzer_exited", error))
        return false;
    status_show(cli, result);
    return true;
}

bool run_import(Cli *cli, GError **error)
{
    char *sample = NULL, *timeout = NULL, *subject = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("sample", &sample, "DURATION", "Time between samples (default: 1m)"),
        OPTION_TEXT("timeout", &timeout, "DURATION",
                    "Give up on one input after this long (default: 5s)"),
        OPTION_TEXT("subject", &subject, "NAME",
                    "The program's name in the record (default: from SUBJECT/FUZZER/TRIAL in -o)"),
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(cli,
                   &(Syntax){options, NULL, NULL,
                             "Write this campaign folder, which must be new or empty", 1, 1, true},
                   error))
        return false;
    if (!cli->output || !cli->passed_on || !*cli->passed_on)
        return misuse(error, "name a folder with -o, and the target's command after --");
    double sample_s = 60;
    ReplayOptions replay = {(const char **)cli->passed_on, .limit_s = 5};
    if (!cli_span("--sample", sample, &sample_s, error) ||
        !cli_span("--timeout", timeout, &replay.limit_s, error))
        return false;
    g_autoptr(GPtrArray) existing = folder_glob(cli->output, "*");
    if (existing->len)
        return fail(error, "%s: is not empty; choose another -o", cli->output);
    /* The folder is made beside its place and moved there whole. */
    g_autofree char *target = g_canonicalize_filename(cli->output, NULL),
                    *parent = g_path_get_dirname(target);
    g_mkdir_with_parents(parent, 0777);
    g_autoptr(Scratch) scratch = scratch_new_in(parent, error);
    if (!scratch)
        return false;
    replay.scratch = scratch->path;
    g_autofree char *folder = g_build_filename(scratch->path, path_name(target), NULL);
    if (!record_prepare_folder(folder, error) ||
        !import(cli, folder, replay, sample_s, subject, error))
        return false;
    if (g_rename(folder, target) != 0)
        return fail(error, "%s: cannot be written: %s", cli->output, g_strerror(errno));
    cli_say(cli, "Wrote %s", cli->output);
    return true;
}
