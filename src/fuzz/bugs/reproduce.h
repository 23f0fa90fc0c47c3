/* Tries to reproduce one saved artifact, by running its input as its fuzzer did. */
#pragma once

#include "fuzz/binary/symbolizer.h"
#include "fuzz/bugs/artifact.h"

typedef struct {
    const char *campaign;
    const char *instance;    /* whose journal gets the outcome; may be NULL */
    const char *scratch;     /* a folder that nothing else writes */
    double limit_s, start_s; /* as in RerunOptions */
    Symbolizer *symbolizer;
} ReproduceOptions;

/* Sets the artifact's `repeat`, and stores its best report. `fuzzers` are those that may have found
 * it. */
bool reproduce_artifact(const ReproduceOptions *options, Artifact *artifact,
                        const GPtrArray *fuzzers, GError **error);
