/* How long the slower of a target's stored inputs took on its present build. */
#pragma once

#include "base/error.h"

/* A shorter time cannot be told from that of the neighbours in its batch. */
#define LEAST_TIMED_S 0.15

typedef struct {
    char *stored;
    double seconds;
} Timing;

/* `folder` is the target's own in the fleet. A later time replaces an earlier one. */
bool timings_note(const char *folder, const char *name, double seconds, GError **error);
/* An array of Timing, for inputs that are in the corpus, in the order in which they first ran. */
GArray *timings_read(const char *folder);
/* The slowest comes first. */
void timings_sort(GArray *timings);

/* The `stored` of the corpus's inputs that take less than this. */
GPtrArray *timings_list_faster(const char *folder, double longest_s);
