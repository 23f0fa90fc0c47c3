/* Fits the forecast to recorded campaigns. */
#pragma once

#include "forecast/forecast.h"

/* The trials know their bugs. False when none of them found one after its first sample. */
bool forecast_fit(const GPtrArray *trials, Forecaster *forecaster);
