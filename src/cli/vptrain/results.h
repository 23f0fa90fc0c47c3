/* What vptrain shows of its evaluations: in the terminal, in metrics.csv and on a page. */
#pragma once

#include "cli/cli.h"
#include "learn/validation.h"

typedef struct {
    const char *scheme;          /* in words */
    const GPtrArray *validation; /* Evaluation: the models, then the baselines */
    const GPtrArray *test;       /* the same on the test table; may be empty */
    const Evaluation *chosen;
    const GPtrArray *features;
    const double *importance;
} Results;

void results_show(Cli *cli, const Results *results);
GString *results_table(const Results *results);
GString *results_page(const Results *results);
