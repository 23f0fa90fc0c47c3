/* Reads the probes and the control-flow graph that vpfuzz cc left in a linked program. */
#pragma once

#include "program/coverage_map.h"
#include "program/flow_graph.h"

/* Was it linked by vpfuzz cc? */
bool binary_has_runtime(const char *path);
/* Adds its probes to `coverage_map`, and sets `graph` unless that is NULL. Its shared libraries are
 * not seen. */
bool binary_read_probes(const char *path, CoverageMap *coverage_map, FlowGraph **graph,
                        GError **error);
