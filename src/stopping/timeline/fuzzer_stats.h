/* Reads the fuzzer_stats file in the folder of an AFL or AFL++ instance. */
#pragma once

#include <glib.h>

/* A string map of name -> value. It is empty when there is no such file. */
GHashTable *fuzzer_stats_load(const char *folder);
/* NaN when the value is absent, or no number. */
double fuzzer_stats_number(GHashTable *stats, const char *name);

/* These load the file for a single value. They give NaN and NULL when it is absent. */
double fuzzer_stats_read_number(const char *folder, const char *name);
char *fuzzer_stats_read_text(const char *folder, const char *name);
