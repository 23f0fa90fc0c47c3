/* A scored table, in each form that vppredict writes. */
#pragma once

#include "learn/dataset.h"
#include "report/grid.h"

typedef struct {
    const Dataset *dataset;
    const double *probabilities;
    const guint32 *order;     /* highest first */
    size_t flagged;           /* how many, from the top */
    const GPtrArray *reasons; /* for the first few in order */
} Ranking;

GString *ranking_csv(const Ranking *ranking);
/* These two hold the flagged functions only. */
GString *ranking_sarif(const Ranking *ranking);
GString *ranking_allowlist(const Ranking *ranking);

/* The top `count` functions. */
Grid *ranking_grid(const Ranking *ranking, size_t count);
