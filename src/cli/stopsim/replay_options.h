/* The options of stopsim replay. */
#pragma once

#include "cli/stopsim/loading.h"
#include "cli/worth.h"
#include "stopping/rules/replay.h"

/* Start from zeroes. It points into itself once parsed, so it must not be copied. */
typedef struct {
    LoadingOptions loading;
    ReplayOptions replay;
    Forecaster forecaster;
    Rule *rule; /* or NULL */
    CpuCost cpu_cost;
    double keep;
    char *rule_path, *tradeoff_path, *curves_path, *html_path; /* NULL when not given */
} ReplayRequest;

/* Also loads the forecast and the rule that the options name. */
bool replay_request_parse(Cli *cli, ReplayRequest *request, GError **error);
void replay_request_clear(ReplayRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplayRequest, replay_request_clear)
