/* The HTML page of stopsim replay, with the curves, the trade-offs and timelines. */
#pragma once

#include "cli/stopsim/replay_report.h"

GString *replay_page(const ReplayReport *report);
