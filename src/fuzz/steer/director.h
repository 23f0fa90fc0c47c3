/* Directs a running AFL++ at places: SASTFuzz, section 3.2. */
#pragma once

#include "fuzz/steer/steering_status.h"
#include "program/coverage_map.h"

typedef enum {
    DIRECT_DYNAMIC, /* places are paused and finished, as in the paper */
    DIRECT_STATIC,  /* all places stay active */
    DIRECT_OFF,     /* hits are only counted */
    DIRECT_CONTROL  /* turns are cut short as in steering, but distance plays no part */
} Direction;

typedef struct {
    const char *places_path; /* NULL for an undirected run */
    Direction direction;
    double first_interval_s;
} DirectorOptions;

typedef struct Director Director;

/* `fuzzers` are those of the command; the first one's target is analyzed. */
Director *director_new(const DirectorOptions *options, const GPtrArray *fuzzers,
                       const char *scratch, GPtrArray *warnings, GError **error);
void director_free(Director *director);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Director, director_free)

/* Does it change how the fuzzer takes its turns? */
bool director_uses_plugin(const Director *director);
/* Takes over the environment, and returns it with the plug-in added. */
GStrv director_environment(const Director *director, GStrv environment);

/* Reruns new queue entries and ranks the fuzzers' queues, one step at a time and without waiting.
 * Sets `is_busy` while it wants to be called again soon. */
bool director_steer(Director *director, const GPtrArray *fuzzers, double now_s, bool *is_busy,
                    GError **error);

bool director_interval_is_over(const Director *director, double age_s);
/* Updates the schedule from `coverage_map`, which has this instance's counts. The interval is
 * recorded in `folder`, unless that is NULL. */
bool director_end_interval(Director *director, double age_s, const CoverageMap *coverage_map,
                           const char *folder, GError **error);

void director_add_status(const Director *director, const CoverageMap *coverage_map,
                         SteeringStatus *status);
