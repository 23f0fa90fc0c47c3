/* Reads and writes a fitted forecaster as a file. */
#pragma once

#include "base/json.h"
#include "stopping/forecast/forecast.h"

/* A NULL `path` is the bundled one. */
bool forecaster_load(const char *path, Forecaster *forecaster, GError **error);
/* Takes over `provenance`. */
GString *forecaster_to_json(const Forecaster *forecaster, json_t *provenance);
