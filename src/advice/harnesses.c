#include "advice/harnesses.h"

#include "base/text.h"
#include "stats/summary.h"

#include <string.h>

/* An exact count for every function takes quadratic time, so an estimate picks this many. */
#define CANDIDATES 300
#define ESTIMATE_STEPS 16

/* Adds to `queue` all that its rows lead to, passing no row that is `closed`, and closes them. */
static void spread(const GPtrArray *links, GArray *queue, bool *closed)
{
    for (guint i = 0; i < queue->len; i++) {
        const GArray *next = links->pdata[g_array_index(queue, guint32, i)];

        for (guint j = 0; j < next->len; j++) {
            guint32 row = g_array_index(next, guint32, j);
            if (!closed[row])
                g_array_append_val(queue, row);
            closed[row] = true;
        }
    }
}

bool *harnesses_lead_to(const GPtrArray *links, const bool *is_reached)
{
    bool *leads = g_memdup2(is_reached, links->len * sizeof *leads);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(guint32));
    for (guint32 row = 0; row < links->len; row++)
        if (is_reached[row])
            g_array_append_val(queue, row);

    spread(links, queue, leads);
    return leads;
}

/* Each function's risk flows up to its unreached callers, in equal parts. */
static double *estimate_reach(const GPtrArray *links, const bool *is_reached, const double *risks)
{
    size_t count = links->len;
    g_autofree guint32 *callers = g_new0(guint32, count);
    for (size_t row = 0; row < count; row++) {
        const GArray *next = links->pdata[row];
        for (guint j = 0; !is_reached[row] && j < next->len; j++)
            callers[g_array_index(next, guint32, j)]++;
    }

    double *reach = g_new0(double, count);
    g_autofree double *before = g_new(double, count);
    for (int step = 0; step < ESTIMATE_STEPS; step++) {
        memcpy(before, reach, count * sizeof *reach);

        for (size_t row = 0; row < count; row++) {
            const GArray *next = links->pdata[row];
            reach[row] = is_reached[row] ? 0 : risks[row];
            for (guint j = 0; !is_reached[row] && j < next->len; j++) {
                guint32 callee = g_array_index(next, guint32, j);
                reach[row] += callee == row ? 0 : before[callee] / callers[callee];
            }
        }
    }
    return reach;
}

/* What a harness of `row` would add. With `take`, those rows stay closed. */
static Suggestion measure(const GPtrArray *links, guint32 row, const double *risks, bool *closed,
                          bool take)
{
    Suggestion suggestion = {.row = row};
    if (closed[row])
        return suggestion;

    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(guint32));
    g_array_append_val(queue, row);
    closed[row] = true;
    spread(links, queue, closed);

    for (guint i = 0; i < queue->len; i++) {
        guint32 added = g_array_index(queue, guint32, i);
        suggestion.share += risks[added];
        suggestion.functions += risks[added] > 0;
        closed[added] = take;
    }
    return suggestion;
}

static GArray *pick_candidates(const Facts *facts, const GPtrArray *links, const bool *is_reached,
                               const double *risks)
{
    g_autofree double *reach = estimate_reach(links, is_reached, risks);
    g_autofree guint32 *order = doubles_ranking(reach, links->len);
    GArray *candidates = g_array_new(false, false, sizeof(guint32));

    for (size_t i = 0; i < links->len && candidates->len < CANDIDATES && reach[order[i]] > 0; i++)
        if (!text_in(facts_name(facts, order[i])->function, "main LLVMFuzzerTestOneInput"))
            g_array_append_val(candidates, order[i]);
    return candidates;
}

/* The greedy algorithm for maximum coverage. */
GArray *harnesses_suggest(const Facts *facts, const GPtrArray *links, const bool *is_reached,
                          const double *risks, size_t most)
{
    double total = 0;
    for (size_t row = 0; row < links->len; row++)
        total += is_reached[row] ? 0 : risks[row];

    g_autoptr(GArray) candidates = pick_candidates(facts, links, is_reached, risks);
    g_autofree bool *closed = g_memdup2(is_reached, links->len * sizeof *closed);
    GArray *suggestions = g_array_new(false, false, sizeof(Suggestion));

    while (suggestions->len < most) {
        Suggestion best = {0};
        for (guint i = 0; i < candidates->len; i++) {
            Suggestion next =
                measure(links, g_array_index(candidates, guint32, i), risks, closed, false);
            if (next.share > best.share)
                best = next;
        }
        if (!best.functions)
            break;

        measure(links, best.row, risks, closed, true);
        best.share /= total;
        g_array_append_val(suggestions, best);
    }
    return suggestions;
}
