/* Reads and writes a fitted forecaster as a file, and a forecast as part of a campaign's status. */
#pragma once

#include "base/json.h"
#include "stopping/forecast/forecast.h"

/* A NULL `path` is the bundled one. */
bool forecaster_load(const char *path, Forecaster *forecaster, GError **error);
/* Takes over `provenance`. */
GString *forecaster_to_json(const Forecaster *forecaster, json_t *provenance);

/* The forecast for as long again as the trial has run; JSON null before its first sample. */
json_t *forecast_to_status(const Forecaster *forecaster, const Trial *trial);
Forecast forecast_from_status(const json_t *object);
