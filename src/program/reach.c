#include "program/reach.h"

#include "stats/summary.h"

#include <math.h>

bool reach_raise(const FunctionIndex *index, const char *file, const char *function, unsigned line,
                 bool has_run, Reach *rows)
{
    gssize row = function_index_find(index, file, function, line);
    if (row < 0)
        return false;

    Reach reach = has_run ? REACH_RUN : REACH_MISSED;
    rows[row] = MAX(rows[row], reach);
    return true;
}

size_t reach_join(const FunctionIndex *index, const CoverageMap *functions, Reach *rows)
{
    size_t matched = 0;

    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        bool has_run = probe->inputs > 0;
        bool has_row = reach_raise(index, probe->file, probe->function, probe->line, has_run, rows);
        if (has_row && has_run && !g_str_equal(probe->function, HARNESS_FUNCTION))
            matched++;
    }
    return matched;
}

static guint32 *rows_by_risk(const SubjectPredictions *predictions)
{
    guint count = predictions->rows->len;
    g_autofree double *risks = g_new(double, count);

    for (guint row = 0; row < count; row++)
        risks[row] = fmax(g_array_index(predictions->rows, Prediction, row).probability, 0);
    return doubles_ranking(risks, count);
}

GArray *reach_riskiest_missed(const SubjectPredictions *predictions, const Reach *rows,
                              bool flagged_only, size_t most)
{
    g_autofree guint32 *order = rows_by_risk(predictions);
    GArray *missed = g_array_new(false, false, sizeof(guint32));

    for (guint i = 0; i < predictions->rows->len && missed->len < most; i++) {
        guint32 row = order[i];
        bool is_wanted = !flagged_only || g_array_index(predictions->rows, Prediction, row).flagged;
        if (is_wanted && rows[row] != REACH_RUN)
            g_array_append_val(missed, row);
    }
    return missed;
}
