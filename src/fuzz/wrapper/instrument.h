/* Writes probes into bitcode that has not been optimized, so that they survive inlining. */
#pragma once

#include "program/coverage_map.h"

/* The blocks that get a probe besides each function's entry. */
typedef struct {
    bool all;
    CoverageMap *listed;
} BlockChoice;

/* Rewrites the file in place, with probes and a description of its control flow. */
bool instrument_file(const char *path, const BlockChoice *choice, GError **error);
