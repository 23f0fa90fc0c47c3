/* Writes and reads a campaign's status: status.json while it runs, and result.json once it has
 * ended. */
#pragma once

#include "base/json.h"
#include "fuzz/campaign/status.h"

json_t *status_to_json(const Status *status);
GString *status_to_text(const Status *status);
bool status_write(const Status *status, const char *folder, GError **error);
/* Adds the reason and the time, and writes both files. */
bool status_finish(Status *status, const Record *record, EndReason reason, GError **error);

/* As the file has it, in the present format. */
Status *status_read(const char *path, GError **error);
/* With its state, and its artifacts as they stand now. */
Status *status_load(const char *folder, GPtrArray *warnings, GError **error);
