/* Tracks how many inputs a command's fuzzers have run and how many edges they have found, as they
 * report it themselves: in their output, in files, over StatsD or in their memory. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef struct Tracker Tracker;

typedef struct {
    guint64 inputs;       /* at least this many */
    guint64 activity;     /* grows whenever any source counts more inputs */
    bool is_coarse;       /* the fuzzer can run for long before it says so */
    bool has_loaded;      /* a fuzzer has said that it is past its corpus */
    double edges;         /* of the instance with the most, since counts cannot be added; or 0 */
    guint64 edge_updates; /* grows whenever `edges` is known to be up to date */
} Progress;

Tracker *tracker_new(void);
void tracker_free(Tracker *tracker);

/* Before the command starts. Takes over `environment`, and returns the one to run it with. */
GStrv tracker_begin(Tracker *tracker, const char *log_path, const GPtrArray *fuzzers,
                    GStrv environment);
/* Some sources are read only now and then; `is_last` reads them all. */
void tracker_update(Tracker *tracker, const GPtrArray *fuzzers, bool is_last);
Progress tracker_progress(const Tracker *tracker);
