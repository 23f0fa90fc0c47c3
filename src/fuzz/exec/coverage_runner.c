#include "fuzz/exec/coverage_runner.h"

#include "fuzz/binary/probes.h"
#include "fuzz/exec/tracer.h"

struct CoverageRunner {
    CoverageMap *total;
    ProbeRunner *probes; /* for a target with probes */
    Tracer *tracer;      /* for any other, until it fails */
    GError *tracer_failure;
};

CoverageRunner *coverage_runner_new(Invocation *invocation, const char *scratch, double limit_s,
                                    CoverageMap *total, GError **error)
{
    CoverageRunner runner = {.total = total};
    if (binary_has_runtime(invocation->words->pdata[0]))
        runner.probes = probe_runner_new(invocation, scratch, limit_s, error);
    else
        runner.tracer =
            tracer_new(invocation, scratch, limit_s, breakpoints_new(total, NULL, NULL));

    if (!runner.probes && !runner.tracer)
        return NULL;
    return g_memdup2(&runner, sizeof runner);
}

void coverage_runner_free(CoverageRunner *runner)
{
    if (!runner)
        return;

    probe_runner_free(runner->probes);
    tracer_free(runner->tracer);
    g_clear_error(&runner->tracer_failure);
    g_free(runner);
}

static bool run_with_probes(CoverageRunner *runner, const GString *input, TraceEnd *end,
                            GError **error)
{
    if (!probe_runner_run(runner->probes, input, end, error))
        return false;

    const CoverageMap *run = probe_runner_coverage(runner->probes);
    for (guint i = 0; i < run->probes->len; i++) {
        const Probe *probe = run->probes->pdata[i];

        /* Both lists grow in the same order. */
        if (i == runner->total->probes->len)
            coverage_map_add(runner->total, probe->file, probe->function, probe->line,
                             probe->block);

        Probe *sum = runner->total->probes->pdata[i];
        if (probe->inputs > 0)
            sum->inputs++;
    }
    return true;
}

bool coverage_runner_run(CoverageRunner *runner, const GString *input, bool is_crash, TraceEnd *end,
                         GError **error)
{
    *end = TRACE_ENDED;
    runner->total->inputs++;
    if (runner->probes)
        return run_with_probes(runner, input, end, error);

    if (runner->tracer &&
        !tracer_run(runner->tracer, input, is_crash, end, &runner->tracer_failure))
        g_clear_pointer(&runner->tracer, tracer_free);
    return true;
}

const char *coverage_runner_missing(const CoverageRunner *runner)
{
    return runner->tracer_failure ? runner->tracer_failure->message : NULL;
}
