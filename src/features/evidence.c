#include "features/evidence.h"

#include "base/text.h"
#include "features/context.h"

#include <math.h>

size_t evidence_reachable(const Evidence *evidence)
{
    size_t reachable = 0;
    for (guint i = 0; evidence->depths && i < evidence->functions->len; i++)
        reachable +=
            evidence->depths[i] >= 0 && ((const Function *)evidence->functions->pdata[i])->listed;
    return reachable;
}

static bool find_depths(Evidence *evidence, GStrv entries, GError **error)
{
    for (char **entry = entries; entry && *entry; entry++) {
        g_autofree int *found =
            call_graph_depths(evidence->graph, evidence->functions, (const char *[]){*entry, NULL});
        if (!found)
            return fail(error,
                        "--entry %s: the project has no such function; is its file left out?",
                        *entry);
    }
    const char *defaults[][2] = {{"LLVMFuzzerTestOneInput"}, {"main"}};
    for (size_t i = 0; i < G_N_ELEMENTS(defaults) && !evidence->depths; i++) {
        const char *const *names = entries ? (const char *const *)entries : defaults[i];
        evidence->depths = call_graph_depths(evidence->graph, evidence->functions, names);
        /* A bundled library's harness can lead nowhere in the project itself. */
        if (!entries && !evidence_reachable(evidence))
            g_clear_pointer(&evidence->depths, g_free);
        evidence->entry = !evidence->depths ? NULL : names[1] ? "the entries" : names[0];
    }
    return true;
}

Evidence *evidence_new(const GPtrArray *functions, const Analysis *analysis, GStrv entries,
                       GError **error)
{
    g_autoptr(Evidence) evidence = g_new0(Evidence, 1);
    evidence->functions = functions;
    evidence->analysis = analysis;
    evidence->graph = call_graph_new(functions);
    evidence->flagged = g_new0(GPtrArray *, functions->len);
    for (guint i = 0; i < analysis->findings->len; i++) {
        PlacedFinding *finding = &g_array_index(analysis->findings, PlacedFinding, i);
        if (finding->function < 0)
            continue;
        GPtrArray **list = &evidence->flagged[finding->function];
        g_ptr_array_add(*list ? *list : (*list = g_ptr_array_new()), finding);
    }
    if (!find_depths(evidence, entries, error))
        return NULL;
    bool has_harness = entries || g_strcmp0(evidence->entry, "main") != 0;
    evidence->context =
        context_measure(functions, evidence->graph, has_harness ? evidence->depths : NULL);
    return g_steal_pointer(&evidence);
}

void evidence_free(Evidence *evidence)
{
    if (!evidence)
        return;
    for (guint i = 0; i < evidence->functions->len; i++)
        g_clear_pointer(&evidence->flagged[i], g_ptr_array_unref);
    g_free(evidence->flagged);
    g_free(evidence->depths);
    g_free(evidence->context);
    call_graph_free(evidence->graph);
    g_free(evidence);
}

/* Clang's analyzer is the one that CodeChecker runs, so it stands in for it. */
static bool is_among(const Analysis *analysis, const char *tool, const char *tools)
{
    return text_in(tool, tools) || (g_str_equal(tool, "clang") && text_in("codechecker", tools) &&
                                    strings_find(analysis->tools, "codechecker") < 0);
}

/* Returns the number of tools that flag a line. */
static double gather(const Evidence *evidence, size_t index, const char *tools, GArray *lines)
{
    const Function *function = evidence->functions->pdata[index];
    const GPtrArray *ran = evidence->analysis->tools, *flagged = evidence->flagged[index];
    bool analyzed = text_in("asan", tools);
    if (analyzed)
        g_array_append_vals(lines, function->access_lines->data, function->access_lines->len);
    double flagging = lines->len > 0;
    for (guint i = 0; i < ran->len; i++) {
        if (!is_among(evidence->analysis, ran->pdata[i], tools))
            continue;
        guint before = lines->len;
        for (guint j = 0; flagged && j < flagged->len; j++) {
            const PlacedFinding *finding = flagged->pdata[j];
            if (g_str_equal(finding->tool, ran->pdata[i]))
                g_array_append_val(lines, finding->line);
        }
        flagging += lines->len > before;
        analyzed |= lines->len > before ||
                    analysis_covers(evidence->analysis, ran->pdata[i], function->file);
    }
    return analyzed ? flagging : NAN;
}

double evidence_flagged_lines(const Evidence *evidence, size_t function, const char *tools)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(guint32));
    if (isnan(gather(evidence, function, tools, lines)))
        return NAN;
    numbers_make_set(lines);
    return lines->len;
}

double evidence_flagging_tools(const Evidence *evidence, size_t function, const char *tools)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(guint32));
    return gather(evidence, function, tools, lines);
}
