/* The code that runs inside a surveyor's process; see surveyor.h. */
#pragma once

#include "program/coverage_map.h"

#define SURVEY_DONE "done"

typedef struct {
    const char *campaign, *scratch;
    /* The path of a file that gets a line for each function when it is first seen, another when it
     * is reached, and one for each input that was run. */
    char *results;
    gint64 start_ns; /* crashes that were saved earlier are of other runs */
} SurveyOptions;

/* Answers each message with SURVEY_DONE once it has caught up, or with an error. `options` are
 * SurveyOptions. */
void surveyor_process_serve(int channel, void *options);
/* Adds a function's line of the results to `functions`, and passes over any other line. */
void surveyor_parse_result(CoverageMap *functions, const char *line);
