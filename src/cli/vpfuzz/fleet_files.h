/* Writes a call's reports into the fleet's folder, and sees that no earlier call's are left. */
#pragma once

#include "fuzz/fleet/result.h"

/* Fails for a folder that is no fleet's, and has a file that a report would replace. */
bool fleet_files_check(const char *folder, GError **error);
/* `html` is the further page that the user has asked for, or NULL. A folder that is no fleet's is
 * left alone. */
void fleet_files_remove(const char *folder, const char *html);
/* Paths in the source are made relative to `root`. */
bool fleet_files_write(const FleetResult *result, const char *folder, const char *root,
                       GError **error);
/* Leaves only a summary with the cause, for a call that has no result. */
void fleet_files_note_failure(const char *folder, const char *cause);
