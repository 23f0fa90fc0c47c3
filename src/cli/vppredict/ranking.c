#include "cli/vppredict/ranking.h"

#include "stats/summary.h"

static void order_by(Ranking *ranking, const double *keys)
{
    size_t rows = ranking->facts->dataset->rows;
    g_autofree guint32 *order = doubles_ranking(keys, rows);
    g_array_append_vals(g_array_set_size(ranking->order, 0), order, rows);
}

Ranking *ranking_new(const Model *model, const Facts *facts, size_t jobs)
{
    size_t rows = facts->dataset->rows;
    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.model = model,
                         .facts = facts,
                         .probabilities = model_score(model, facts->dataset, jobs),
                         .is_flagged = g_new0(bool, rows),
                         .order = g_array_new(false, false, sizeof(guint32))};

    /* Flags are set on the numbers as they are written. */
    for (size_t row = 0; row < rows; row++)
        ranking->probabilities[row] = round(ranking->probabilities[row] * 1e8) / 1e8;
    order_by(ranking, ranking->probabilities);
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    if (!ranking)
        return;
    g_free(ranking->probabilities);
    g_free(ranking->is_flagged);
    g_free(ranking->is_reached);
    g_array_unref(ranking->order);
    g_free(ranking);
}

/* Models train on balanced samples. Their odds, unlike their probabilities, are in proportion to
 * the real chance of a rare bug. */
void ranking_order_per_line(Ranking *ranking)
{
    size_t rows = ranking->facts->dataset->rows;
    g_autofree double *densities = g_new(double, rows);

    for (size_t row = 0; row < rows; row++) {
        double probability = fmin(ranking->probabilities[row], 1 - 1e-8);
        densities[row] = probability / (1 - probability) / facts_lines(ranking->facts, row);
    }
    order_by(ranking, densities);
}

void ranking_keep(Ranking *ranking, const bool *is_kept)
{
    guint32 *order = (guint32 *)ranking->order->data;
    guint kept = 0;

    for (guint i = 0; i < ranking->order->len; i++)
        if (is_kept[order[i]])
            order[kept++] = order[i];
    g_array_set_size(ranking->order, kept);
}

void ranking_flag_first(Ranking *ranking, size_t count)
{
    for (size_t i = 0; i < MIN(count, ranking->order->len); i++)
        ranking->is_flagged[g_array_index(ranking->order, guint32, i)] = true;
}

void ranking_flag_from(Ranking *ranking, double cutoff)
{
    for (guint i = 0; i < ranking->order->len; i++) {
        guint32 row = g_array_index(ranking->order, guint32, i);
        ranking->is_flagged[row] = ranking->probabilities[row] >= cutoff;
    }
}

GArray *ranking_rows(const Ranking *ranking, RowChoice choice)
{
    GArray *rows = g_array_new(false, false, sizeof(guint32));

    for (guint i = 0; i < ranking->order->len; i++) {
        guint32 row = g_array_index(ranking->order, guint32, i);
        bool is_chosen =
            choice == ROWS_FLAGGED || ranking->is_reached[row] == (choice == ROWS_FLAGGED_REACHED);
        if (ranking->is_flagged[row] && is_chosen)
            g_array_append_val(rows, row);
    }
    return rows;
}
