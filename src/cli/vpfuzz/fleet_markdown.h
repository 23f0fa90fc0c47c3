/* A fleet's result as Markdown, for a CI job's page. */
#pragma once

#include "fuzz/fleet/result.h"

GString *fleet_markdown(const FleetResult *result);
/* For a call that failed before it had any result. */
GString *fleet_markdown_of_failure(const char *cause);
