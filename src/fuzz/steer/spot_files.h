/* Reads the spots that a file names: findings, a ranking, a table of lines, or a crash's log. */
#pragma once

#include "program/focus.h"
#include "program/predictions.h"

/* Tells these apart by their content. `path` may also be a folder of logs. */
bool focus_add_file(Focus *focus, const char *path, GError **error);

/* The start of each flagged function, with its risk as the score. */
void focus_add_predictions(Focus *focus, const Predictions *predictions);
/* The top frames of each sanitizer log at this path. */
bool focus_add_crashes(Focus *focus, const char *path, GError **error);
