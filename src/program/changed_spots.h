/* Turns a range of commits into the spots that it changes. */
#pragma once

#include "program/focus.h"

/* Adds them with their lines at the range's end. The range is as changed_lines takes it. White
 * space and comments do not count. */
bool focus_add_changes(Focus *focus, const char *range, GError **error);
