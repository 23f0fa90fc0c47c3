/* Replays one saved finding as its fuzzer ran it. */
#pragma once

#include "binary/symbolizer.h"
#include "triage/finding.h"

typedef struct {
    const char *campaign;
    const char *instance; /* whose journal gets the outcome; may be NULL */
    const char *scratch;  /* a folder that nothing else writes */
    double limit_s;
    Symbolizer *symbolizer;
} Examining;

/* `fuzzers` are those that may have found it. */
bool examine_finding(const Examining *examining, Finding *finding, const GPtrArray *fuzzers,
                     GError **error);
