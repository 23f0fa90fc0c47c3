/* vpfuzz's side of the shared file in which targets count the inputs that reach each probe. */
#pragma once

#include "program/coverage_map.h"

typedef struct ProbeMap ProbeMap;

ProbeMap *probe_map_new(const char *path, GError **error);
void probe_map_free(ProbeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeMap, probe_map_free)

/* The counts as they stand; always the same CoverageMap. */
CoverageMap *probe_map_read(ProbeMap *map);
/* How many inputs the targets have run. */
guint64 probe_map_inputs(const ProbeMap *map);
void probe_map_clear(ProbeMap *map);
