/* Turns the reports of one FuzzTastic trial into samples, holding one report at a time. */
#pragma once

#include "stopping/timeline/blocks.h"
#include "stopping/timeline/trial.h"

/* The epoch in "ft_cov_<epoch>.json", also compressed; or -1 for another name. */
double fuzztastic_epoch(const char *name);

/* `files` are single reports, or one file of JSON lines. Without `blocks` there is only the measure
 * coverage; `flagged`, one for each of the blocks' functions, adds the measure vulnerable. */
bool fuzztastic_load(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                     const bool *flagged, GPtrArray *warnings, GError **error);
/* For each of the blocks' functions: did it ever run? */
bool *fuzztastic_reach(Trial *trial, const GPtrArray *files, const Blocks *blocks,
                       GPtrArray *warnings, GError **error);
