/* Gathers the bugs of earlier builds and other folders, which are not new, in a string map. */
#pragma once

#include "fuzz/bugs/ledger.h"

/* Fixed bugs are left out. */
void known_add_store(GHashTable *known, const BugStore *store);
void known_add_ledger(GHashTable *known, const Ledger *ledger);
bool known_add_campaign(GHashTable *known, const char *folder, GError **error);

/* By one of its ids, or by its statement. */
bool known_has(GHashTable *known, const Bug *bug);
