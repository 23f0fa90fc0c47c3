/* Cuts the part that is worth keeping out of a crashed process's log. */
#pragma once

#include "base/error.h"

/* From a little before the report that ended the process to the end; NULL without a report. */
char *crash_excerpt(const GPtrArray *lines);
