/* What runs inside a surveyor's process. */
#pragma once

#include "program/coverage_map.h"

#define SURVEY_DONE "done"

typedef struct {
    const char *campaign, *scratch;
    char *results;   /* gets a line for each function when it is first seen, and when it is reached,
                        and for each input */
    gint64 start_ns; /* crashes that were saved earlier are of other runs */
} SurveyPlaces;

/* Answers each message with SURVEY_DONE once it has caught up, or with an error. */
void surveying_serve(int channel, void *places);
void surveying_add_result(CoverageMap *functions, const char *line);
