/* Writes SARIF 2.1.0 as GitHub's code scanning accepts it. */
#pragma once

#include "base/json.h"

/* GitHub keeps no more results than this. */
#define SARIF_MAX_RESULTS 5000

typedef struct {
    const char *id, *title, *description, *help, *level;
} SarifRule;

typedef struct {
    const char *message, *function;
    const char *file;        /* relative to the repository's root, where that is known */
    unsigned line, end_line; /* 0 when unknown */
    const char *identity;    /* stays the same while the finding does */
    double rank;             /* 0 to 100; NaN for none */
} SarifResult;

/* Results are written one by one, since a tree of them all would take many times their text. */
GString *sarif_begin(const SarifRule *rules, size_t count);
void sarif_add(GString *out, const SarifRule *rule, const SarifResult *result);
/* Returns `out`, complete. */
GString *sarif_finish(GString *out);
