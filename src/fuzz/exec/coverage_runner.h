/* Adds up what saved inputs reach in a target: by its probes if it has some, and else under
 * breakpoints. */
#pragma once

#include "fuzz/exec/probe_runner.h"

typedef struct CoverageRunner CoverageRunner;

/* Takes over `invocation`. The counts go into `total`, which starts without probes. */
CoverageRunner *coverage_runner_new(Invocation *invocation, const char *scratch, double limit_s,
                                    CoverageMap *total, GError **error);
void coverage_runner_free(CoverageRunner *runner);

/* Runs an input to its end. A target that cannot be traced is no error; it counts nothing. */
bool coverage_runner_run(CoverageRunner *runner, const GString *input, bool is_crash, TraceEnd *end,
                         GError **error);
/* Why it counts nothing, and what would help; or NULL. */
const char *coverage_runner_missing(const CoverageRunner *runner);
