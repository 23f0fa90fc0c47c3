/* What a function's nearest neighbours say about it. `links` is from links_find. The last
 * argument takes the results: it has a number for every function, and must start as zeros. */
#pragma once

#include "program/function.h"

/* Sets 1 for each function from which links lead back to itself. */
void neighbours_mark_cycles(const GPtrArray *links, double *is_in_cycle);

/* Means of log(1 + x) over the listed functions that each function leads to, that lead to it, or
 * that share its folder. */
void neighbours_average_callees(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means);
void neighbours_average_callers(const GPtrArray *functions, const GPtrArray *links, Count count,
                                double *means);
void neighbours_average_folders(const GPtrArray *functions, const double *values, double *means);
