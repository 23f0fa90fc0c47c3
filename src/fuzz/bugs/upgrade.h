/* Converts a campaign of format 1 or 2 on opening. No other code knows those formats. */
#pragma once

#include "base/json.h"
#include "fuzz/bugs/ledger.h"

/* Does the folder hold a campaign that is not known to be of the present format? */
bool upgrade_is_due(const char *folder);

/* These convert in memory, and write nothing. The ledger has what the journals hold too. */
Ledger *upgrade_read_ledger(const char *folder, GError **error);
/* `status` is the content of the folder's status.json or result.json. */
void upgrade_status(json_t *status, const char *folder);
/* Does upgrade_command to those in its lists. */
void upgrade_commands(json_t *document);
/* A stored repeat command, with or without its input. Of the variables whose values may not be
 * stored, it keeps only the names. A command of the present format stays as it is. */
char *upgrade_command(const char *command);

/* Rewrites the folder, if that is due. After a kill at any point it is still one that can be read,
 * and converted again. `target` is the program that is about to be fuzzed, or NULL. */
bool upgrade_folder(const char *folder, const char *target, GError **error);
