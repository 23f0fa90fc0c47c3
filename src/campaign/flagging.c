#include "campaign/flagging.h"

#include "stats/summary.h"

#include <math.h>

static bool is_flagged(const SubjectPredictions *own, size_t row, double cutoff)
{
    const Prediction *prediction = &g_array_index(own->rows, Prediction, row);
    return isnan(cutoff) ? prediction->flagged : prediction->probability >= cutoff;
}

Flagging *flagging_new(const Blocks *blocks, const Predictions *predictions, const char *subject,
                       double cutoff, GError **error)
{
    const SubjectPredictions *own = predictions_for(predictions, subject);
    if (!isnan(cutoff) && isnan(g_array_index(own->rows, Prediction, 0).probability))
        return fail_null(error, "%s: --cutoff needs the column 'prob_vuln'", predictions->path);
    size_t count = blocks->functions->len;
    Flagging *flagging = g_new(Flagging, 1);
    *flagging = (Flagging){.subject = g_strdup(subject),
                           .path = g_strdup(predictions->path),
                           .functions = count,
                           .cutoff = cutoff,
                           .is_flagged = g_new0(bool, count + 1)};
    for (guint row = 0; row < own->rows->len; row++)
        flagging->flagged_in_table += is_flagged(own, row, cutoff);

    for (size_t i = 0; i < count; i++) {
        const CoveredFunction *function = &g_array_index(blocks->functions, CoveredFunction, i);
        gssize row =
            function_index_find(own->index, function->file, function->name, function->line);
        if (row < 0)
            continue;
        flagging->matched++;
        flagging->flagged += flagging->is_flagged[i] = is_flagged(own, row, cutoff);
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

char *flagging_difference(size_t flagged, size_t flagged_in_table)
{
    if (flagged == flagged_in_table)
        return NULL;

    return g_strdup_printf("The predictions flag %zu functions and the fuzzed program has %zu: %s.",
                           flagged_in_table, flagged,
                           flagged < flagged_in_table
                               ? "the others were not compiled or linked into it"
                               : "it holds some in several copies, as templates give");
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
