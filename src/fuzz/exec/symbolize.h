/* Gives names to the bare addresses in a sanitizer's report. */
#pragma once

#include "fuzz/binary/symbolizer.h"

/* Modules that the report names by a relative path are sought in `folder`. */
char *symbolize_report(Symbolizer *symbolizer, const char *report, const char *folder);
