#include "campaign/flagging.h"

#include "stats/summary.h"

#include <math.h>

Flagging *flagging_new(const Blocks *blocks, const Predictions *predictions, const char *subject,
                       double cutoff, GError **error)
{
    const SubjectPredictions *own = predictions_for(predictions, subject);
    if (!isnan(cutoff) && isnan(g_array_index(own->rows, Prediction, 0).probability))
        return fail_null(error, "%s: --cutoff needs the column 'prob_vuln'", predictions->path);
    size_t count = blocks->functions->len;
    Flagging *flagging = g_new(Flagging, 1);
    *flagging =
        (Flagging){g_strdup(subject),      g_strdup(predictions->path), count, 0, 0, cutoff, 0,
                   g_new0(bool, count + 1)};
    for (size_t i = 0; i < count; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        gssize row =
            function_index_find(own->index, function->file, function->name, function->line);
        if (row < 0)
            continue;
        const Prediction *prediction = &g_array_index(own->rows, Prediction, row);
        flagging->matched++;
        flagging->flagged += flagging->is_flagged[i] =
            isnan(cutoff) ? prediction->flagged : prediction->probability >= cutoff;
    }
    if (flagging->matched)
        return flagging;
    flagging_free(flagging);
    return fail_null(error,
                     "%s: names none of the %zu functions of %s; pass this program's with "
                     "--predictions, or --predictions none",
                     predictions->path, count, blocks->path);
}

void flagging_free(Flagging *flagging)
{
    g_free(flagging->subject);
    g_free(flagging->path);
    g_free(flagging->is_flagged);
    g_free(flagging);
}

static gssize first_predicted_frame(const SubjectPredictions *own, const GPtrArray *stack)
{
    gssize row = FUNCTION_ABSENT;
    for (guint i = 0; stack && row < 0 && i < stack->len; i += 2)
        row = function_index_find(own->index, stack->pdata[i], stack->pdata[i + 1], 0);
    return row;
}

double flagging_cutoff_from_bugs(const GPtrArray *trials, const Predictions *predictions,
                                 const char *subject, size_t *bug_functions)
{
    const SubjectPredictions *own = predictions_for(predictions, subject);
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) probabilities = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];
        for (guint j = 0;
             trial->crashes && g_str_equal(trial->subject, subject) && j < trial->crashes->len;
             j++) {
            gssize row =
                first_predicted_frame(own, g_array_index(trial->crashes, RecordedCrash, j).stack);
            if (row >= 0 && g_hash_table_add(rows, GSIZE_TO_POINTER(row)))
                g_array_append_val(probabilities,
                                   g_array_index(own->rows, Prediction, row).probability);
        }
    }
    if (!(*bug_functions = probabilities->len))
        return NAN;
    doubles_sort((double *)probabilities->data, probabilities->len);
    return MIN(floor(g_array_index(probabilities, double, probabilities->len / 10) * 10), 9) / 10;
}
