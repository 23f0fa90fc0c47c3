#include "live/import.h"
#include "cli/vpfuzz/commands.h"
#include "forecast/forecast_file.h"
#include "live/status.h"
#include "triage/verdict.h"

#include <errno.h>
#include <glib/gstdio.h>

static void list_paths(Cli *cli, const char *before, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        cli_say(cli, "%s %s", before, (char *)paths->pdata[i]);
}

static bool import_into(Cli *cli, const char *folder, const ImportOptions *options,
                        const char *subject, json_t **result, GError **error)
{
    Forecaster forecaster;
    if (!forecaster_load(NULL, &forecaster, error))
        return false;

    g_autoptr(json_t) settings =
        json_pack("{so so*}", "sample_s", json_from_number(options->sample_s), "subject",
                  subject ? json_from_text(subject) : NULL);
    g_autoptr(Ledger) ledger = ledger_load(folder, error);
    RecordOptions recording = PLAIN_RECORD;
    recording.subject = subject;
    g_autoptr(Record) record = ledger ? record_load(folder, recording, ledger, error) : NULL;
    g_autoptr(GPtrArray) not_reproduced = strings_new();
    g_autoptr(GPtrArray) timed_out = strings_new();
    ImportTally tally = {
        .not_reproduced = not_reproduced, .timed_out = timed_out, .warnings = cli->warnings};
    if (!record || !record_begin(record, settings, error) ||
        !import_folder(options, record, ledger, &tally, error))
        return false;

    g_autofree char *instances = g_strdup_printf("instances: %zu; ", tally.instances);
    cli_say(cli, "Read %s: %sdistinct inputs: %zu, crashes: %zu, of which %u do not reproduce",
            options->output, tally.instances ? instances : "", tally.inputs, tally.crashes,
            not_reproduced->len);
    list_paths(cli, "Does not reproduce:", not_reproduced);
    list_paths(cli, "Timed out:", timed_out);

    g_autofree char *target = g_canonicalize_filename(cli->output, NULL);
    if (g_rename(folder, target) != 0)
        return fail(error, "%s: cannot be written: %s", cli->output, g_strerror(errno));
    text_set(&record->folder, cli->output);
    text_set(&ledger->campaign, cli->output);

    g_autoptr(GHashTable) known = string_map_new(NULL);
    *result = status_new(record, NULL, options->sample_s);
    status_add_forecast(*result, record, &forecaster);
    verdict_add(*result, ledger, known);
    return status_finish(*result, record, "fuzzer_exited", error);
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

    ImportOptions import = {.output = cli->operands->pdata[0],
                            .command = (const char **)cli->passed_on,
                            .sample_s = 60,
                            .limit_s = 5};
    if (!cli_span("--sample", sample, &import.sample_s, error) ||
        !cli_span("--timeout", timeout, &import.limit_s, error))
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
    import.scratch = scratch->path;

    g_autofree char *folder = g_build_filename(scratch->path, "campaign", NULL);
    g_autoptr(json_t) result = NULL;
    if (!import_into(cli, folder, &import, subject, &result, error))
        return false;

    status_show(cli, result, cli->output);
    cli_say(cli, "Wrote %s", cli->output);
    return true;
}
