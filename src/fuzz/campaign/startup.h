/* Checks and prepares a campaign's folder before anything fuzzes. */
#pragma once

#include "fuzz/campaign/options.h"

/* Reads the folder as a run would, and fails where that would. Writes nothing. */
bool startup_check_folder(const RunOptions *options, GError **error);

/* Converts the folder and its archives, where they are of an older format. Nothing may run in it.
 * `target` may be NULL. */
bool startup_upgrade_folder(const char *folder, const char *target, GError **error);

/* For the first instance to join. It converts an old folder. If the target was rebuilt, it moves
 * the old record aside. It shares the bugs of earlier runs with the team. `target` may be NULL. */
bool startup_prepare_folder(const RunOptions *options, const char *target, GError **error);
