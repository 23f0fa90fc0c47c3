/* Writes metrics.csv: a row for each evaluation, and one for each project that was held out. */
#pragma once

#include "predict/learn/training.h"

GString *metrics_table(const Training *training);
