/* Lists of strings, and the small spellings that users type: durations, shares, yes and no. */
#pragma once

#include "base/error.h"

/* A GPtrArray that owns its strings. */
GPtrArray *strings_new(void);
void strings_add(GPtrArray *strings, const char *text);
void strings_sort(GPtrArray *strings);
/* The position of `text`, or -1. */
int strings_find(const GPtrArray *strings, const char *text);
/* "a, b, c and 4 more" */
char *strings_summary(const GPtrArray *strings, size_t shown);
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

/* Is `word` one of the blank-separated `words`? */
bool text_in(const char *word, const char *words);
/* Does it match one of these shell patterns? They end in NULL. */
bool text_matches_any(const char *text, const char *const *patterns);
/* Replaces control characters, so that a name from a file cannot steer a terminal. */
char *text_printable(const char *text);
/* Without a terminal's escape sequences, and without blanks at the end. */
char *text_without_colours(const char *line);
/* Replaces an owned string by a copy of `text`. */
void text_set(char **owned, const char *text);

#define DIGEST_DIGITS 16
/* Hexadecimal digits that name these bytes. */
char *text_digest(const char *bytes, size_t length);
/* The candidate that `typed` most likely meant, or NULL when none is near. */
const char *text_nearest(const char *typed, const GPtrArray *candidates);

bool text_to_number(const char *text, double *number);
bool text_to_bool(const char *text, bool *value);
/* "90s", "15m", "1.5h", "2d", or a sum such as "1h30m". */
bool text_to_duration(const char *text, double *seconds);
/* "0.2" or "20%". */
bool text_to_share(const char *text, double *share);

/* Returned by value, so that it can stand inside a printf call. */
typedef struct {
    char text[32];
} ShortText;

ShortText duration_text(double seconds);
