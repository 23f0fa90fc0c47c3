/* Reads the bugs of the folders that --known names. */
#pragma once

#include "base/error.h"

/* Adds to a set the ids of the bugs of every campaign and fleet at or below `path`, of which there
 * must be some. A fleet's fixed bugs are left out, and so is the folder `own`. */
bool known_add_named(GHashTable *known, const char *path, const char *own, GPtrArray *warnings,
                     GError **error);
