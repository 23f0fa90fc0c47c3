/* Sees how near each input comes to the lines of a focus. A line's breakpoints, or those on the way
 * to it, are set again after each input, but only the nearest that any input has hit. So an input
 * pays for about one breakpoint a line, and for each nearer one only when it is the first there. */
#pragma once

#include "fuzz/exec/tracer.h"
#include "fuzz/steer/sightings.h"

/* It lasts for one build, and reads each binary only once. */
typedef struct LineWatch LineWatch;

LineWatch *line_watch_new(const Focus *focus);
void line_watch_free(LineWatch *watch);

/* The functions of the binaries that it has met, with those that its inputs have reached. */
const CoverageMap *line_watch_functions(const LineWatch *watch);
/* Does any of those binaries have a line table? */
bool line_watch_has_lines(const LineWatch *watch);

/* Begins a series of runs, and takes over `invocation`. Free the result before `sightings`. */
Tracer *line_watch_start(LineWatch *watch, Sightings *sightings, Invocation *invocation,
                         const char *scratch, double limit_s);
/* Runs an input, and notes it under that name. It fails as tracer_run does. */
bool line_watch_run(LineWatch *watch, Tracer *tracer, const char *name, const GString *input,
                    bool is_crash, GError **error);
