/* What a function's nearest neighbours say about it. `links` is from links_find(), and each result
 * has a number for every function, 0 at first. */
#pragma once

#include "program/function.h"

void neighbours_mark_cycles(const GPtrArray *links, double *is_in_cycle);

/* Means of log(1 + x), over listed functions. */
void neighbours_average_callees(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means);
void neighbours_average_callers(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means);
void neighbours_average_folders(const GPtrArray *functions, const double *values, double *means);
