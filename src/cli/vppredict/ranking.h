/* A scored table: the functions to show, in their order, and what is known of each. */
#pragma once

#include "advice/facts.h"
#include "learn/model.h"

typedef struct {
    const Model *model;
    const Facts *facts;
    double *probabilities; /* this and the next two go by row */
    bool *is_flagged;
    bool *is_reached; /* NULL without coverage */
    GArray *order;    /* guint32: rows, the first to look at first */
} Ranking;

/* Highest probability first, with nothing flagged yet. The table is prepared for the model. */
Ranking *ranking_new(const Model *model, const Facts *facts, size_t jobs);
void ranking_free(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

/* By the odds of a bug for each line of code. */
void ranking_order_per_line(Ranking *ranking);
/* Drops the rows for which `is_kept` is false. */
void ranking_keep(Ranking *ranking, const bool *is_kept);
void ranking_flag_first(Ranking *ranking, size_t count);
void ranking_flag_from(Ranking *ranking, double cutoff);

typedef enum {
    ROWS_FLAGGED,
    ROWS_FLAGGED_REACHED,
    ROWS_FLAGGED_UNREACHED
} RowChoice;

/* An array of guint32, in order. */
GArray *ranking_rows(const Ranking *ranking, RowChoice choice);
