/* Fits the forecast to recorded campaigns. */
#pragma once

#include "stopping/forecast/forecast.h"

/* Each trial must know its bugs. False when none of them found one after its first sample. */
bool forecast_fit(const GPtrArray *trials, Forecaster *forecaster);
