/* Lists of strings, and maps and tallies whose keys are strings. */
#pragma once

#include <glib.h>

/* A GPtrArray that owns its strings. */
GPtrArray *strings_new(void);
void strings_add(GPtrArray *strings, const char *text);
void strings_add_printf(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_sort(GPtrArray *strings);
/* The position of `text`, or -1. */
int strings_find(const GPtrArray *strings, const char *text);
/* "a, b, c and 4 more" */
char *strings_summary(const GPtrArray *strings, size_t shown);

/* A GPtrArray that owns GStrings. */
GPtrArray *contents_new(void);

/* A hash table that owns its string keys. */
GHashTable *string_map_new(GDestroyNotify free_value);
/* The value of that key, or else of one that differs only in letter case; or NULL. */
void *string_map_find(GHashTable *map, const char *key);
/* Numbers distinct strings from 0, in order of first appearance. `numbers` is a string map. */
size_t string_number(GHashTable *numbers, const char *text);
/* The keys of a string map, copied and sorted. */
GPtrArray *string_map_keys(GHashTable *map);

/* A tally is a string map of counts. tally_add returns the new count. */
size_t tally_add(GHashTable *tally, const char *key, size_t amount);
size_t tally_get(GHashTable *tally, const char *key);
/* The keys, highest count first. */
GPtrArray *tally_ranking(GHashTable *tally);
