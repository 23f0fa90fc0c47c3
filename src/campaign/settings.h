/* A trial folder that vpfuzz wrote, and its campaign.json. */
#pragma once

#include "base/json.h"

#define SETTINGS_FILE "campaign.json"
#define BLOCKS_FILE "blocks.json"
#define COVERAGE_FILE "coverage.jsonl"
#define CRASHES_FILE "crashes.csv"
#define SCHEDULE_FILE "schedule.csv"
#define PREDICTIONS_FILE "predictions.csv"
#define STATUS_FILE "status.json"
#define RESULT_FILE "result.json"
#define REPORTS_FOLDER "crashes"
#define INPUTS_FOLDER "inputs"
#define INSTANCES_FOLDER "instances"

json_t *settings_new(void);
bool settings_exist(const char *folder);
json_t *settings_load(const char *folder, GError **error);
