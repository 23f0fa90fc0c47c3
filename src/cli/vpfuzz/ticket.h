/* A bug's ticket: all that a developer needs in order to fix it, as Markdown. */
#pragma once

#include "fuzz/bugs/listing.h"

/* `folder` is the fleet's. The source is sought below `root`, which may be NULL. */
GString *ticket_markdown(const ListedBug *bug, const char *folder, const char *root);
