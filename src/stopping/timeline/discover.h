/* Finds recorded campaigns below a path, by their content. */
#pragma once

#include "stopping/timeline/source.h"

/* The trial in a folder that vpfuzz writes, whether or not it has samples yet. */
Source *source_of_own_trial(const char *folder, GError **error);

#define NO_CAMPAIGN (g_quark_from_static_string("greenfuzz-no-campaign"))

/* A list of Source, each at most once. A path with nothing in it is the error NO_CAMPAIGN. */
GPtrArray *sources_discover(const GPtrArray *paths, GError **error);
