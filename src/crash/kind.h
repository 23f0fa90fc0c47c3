/* Reads the kind of error from the line that opens a sanitizer's or libFuzzer's report. */
#pragma once

#include "base/error.h"

#define UNDEFINED_BEHAVIOUR_MARK ": runtime error: "

/* Such as "heap-buffer-overflow"; NULL when `line` opens no report. */
char *kind_of_opener(const char *line);

/* The sanitizer that such a line is from, as Crash names it. */
const char *kind_sanitizer(const char *line);
