/* Imports a fuzzer's output as a new campaign folder. The folder is made beside its place and moved
 * there whole, so that an import that fails leaves nothing. */
#pragma once

#include "fuzz/campaign/status.h"
#include "fuzz/import/import.h"

typedef struct StagedImport StagedImport;

/* Reruns the inputs, and fills `tally`. The `scratch` of `options` is set here, and `subject` may
 * be NULL. `destination` is borrowed. */
StagedImport *staged_import_new(ImportOptions options, const char *destination, const char *subject,
                                ImportTally *tally, GError **error);
void staged_import_free(StagedImport *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StagedImport, staged_import_free)

/* Moves the folder to its destination, and writes and returns its result. */
Status *staged_import_finish(StagedImport *import, GError **error);
