/* The part of a log that is worth keeping. */
#pragma once

#include "base/error.h"

/* From a little before the report that ended the process to the end; NULL without a report. */
char *crash_excerpt(const GPtrArray *lines);
