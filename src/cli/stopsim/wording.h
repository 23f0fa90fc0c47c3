/* Times and costs in words, for the summaries of several subcommands. */
#pragma once

#include "base/text.h"
#include "stopping/rules/evaluate.h"

typedef struct {
    const char *name;
    double seconds;
    int decimals; /* to show */
} TimeUnit;

/* Hours, or a smaller unit for short campaigns. */
TimeUnit time_unit_for(const GPtrArray *trials);
ShortText time_text(TimeUnit unit, double seconds);

/* "keeps 88.0% of the bugs in 7.5 h a trial; a fixed budget needs 13.6 h for as many
 * (ratio 0.551)" */
char *evaluation_text(const Evaluation *evaluation, const char *budget_name, TimeUnit unit);
