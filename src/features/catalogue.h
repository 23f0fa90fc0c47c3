/* Every feature, declared once. The table's header, `vpfeat features` and the docs follow from it.
 */
#pragma once

#include "features/context.h"

#define PAPER_ANALYZERS "flawfinder cppcheck infer codeql codechecker"

enum {
    N_PAPER_FEATURES = 25
};

typedef enum {
    FROM_COUNT,
    FROM_CALLERS,
    FROM_FLAGGED_LINES,
    FROM_FLAGGING_TOOLS,
    FROM_REACHABLE,
    FROM_DEPTH,
    FROM_CONTEXT
} FeatureSource;

typedef struct {
    const char *name, *meaning;
    FeatureSource source;
    Count count;
    const char *tools;
    Context context;
    bool per_loc;
    bool is_added;       /* tables of release 0.1.0 lack it, and must go on working */
    bool is_for_reasons; /* it describes a function, but makes a model no better */
} Feature;

/* The paper's come first, in the order of its table. */
extern const Feature feature_catalogue[];
extern const size_t n_features;

bool feature_needs_analyzer(const Feature *feature);
/* NULL for a column that is not ours. */
const Feature *feature_named(const char *name);
bool feature_is_added(const char *name);
