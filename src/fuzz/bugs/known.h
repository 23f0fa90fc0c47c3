/* Gathers the ids of earlier bugs, which are not new, in a string map. */
#pragma once

#include "fuzz/bugs/ledger.h"

void known_add_bug(GHashTable *known, const Bug *bug);
void known_add_ledger(GHashTable *known, const Ledger *ledger);
bool known_add_campaign(GHashTable *known, const char *folder, GError **error);
