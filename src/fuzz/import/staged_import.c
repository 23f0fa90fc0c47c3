#include "fuzz/import/staged_import.h"

#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/campaign/status_file.h"
#include "stopping/forecast/forecast_file.h"

#include <errno.h>
#include <glib/gstdio.h>

struct StagedImport {
    const char *destination;
    Scratch *scratch;
    char *folder; /* within the scratch folder */
    double sample_s;
    Forecaster forecaster;
    Ledger *ledger;
    Record *record;
};

static Scratch *scratch_beside(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);

    g_mkdir_with_parents(parent, 0777);
    return scratch_new_in(parent, error);
}

static bool begin_record(StagedImport *import, const char *subject, GError **error)
{
    import->ledger = ledger_load(import->folder, error);
    if (!import->ledger)
        return false;

    RecordOptions options = PLAIN_RECORD;
    options.subject = subject;
    import->record = record_load(import->folder, options, import->ledger, error);
    if (!import->record)
        return false;

    import->record->settings->sample_s = import->sample_s;
    if (subject)
        text_set(&import->record->settings->subject, subject);
    return record_begin(import->record, error);
}

StagedImport *staged_import_new(ImportOptions options, const char *destination, const char *subject,
                                ImportTally *tally, GError **error)
{
    g_autoptr(StagedImport) import = g_new(StagedImport, 1);
    *import = (StagedImport){.destination = destination, .sample_s = options.sample_s};

    import->scratch = scratch_beside(destination, error);
    if (!import->scratch)
        return NULL;
    import->folder = g_build_filename(import->scratch->path, "campaign", NULL);
    options.scratch = import->scratch->path;

    if (!forecaster_load(NULL, &import->forecaster, error))
        return NULL;
    if (!begin_record(import, subject, error))
        return NULL;
    if (!import_folder(&options, import->record, import->ledger, tally, error))
        return NULL;
    return g_steal_pointer(&import);
}

void staged_import_free(StagedImport *import)
{
    if (!import)
        return;

    g_clear_pointer(&import->record, record_free);
    g_clear_pointer(&import->ledger, ledger_free);
    g_clear_pointer(&import->scratch, scratch_free);
    g_free(import->folder);
    g_free(import);
}

Status *staged_import_finish(StagedImport *import, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(import->destination, NULL);
    if (g_rename(import->folder, absolute) != 0)
        return fail_null(error, "%s: cannot be written: %s", import->destination,
                         g_strerror(errno));

    text_set(&import->record->folder, import->destination);
    text_set(&import->ledger->campaign, import->destination);

    g_autoptr(GHashTable) known = string_map_new(NULL);
    g_autoptr(Status) result = status_new();
    status_add_coverage(result, import->record, NULL, import->sample_s);
    status_add_forecast(result, import->record, &import->forecaster);
    listing_fill(&result->listing, import->ledger, known);

    if (!status_finish(result, import->record, END_FUZZER_EXITED, error))
        return NULL;
    return g_steal_pointer(&result);
}
