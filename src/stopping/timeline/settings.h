/* Names the files of a trial folder that vpfuzz wrote, and reads its settings, campaign.json. */
#pragma once

#include "base/json.h"

#define DEFAULT_MAX_TIME_S (24 * 3600.0)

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
#define CORPUS_FOLDER "corpus"
#define INSTANCES_FOLDER "instances"

/* The settings of a campaign that begins now. */
json_t *settings_new(void);
/* Raises an older campaign's settings to the present version, so that it can be resumed. */
void settings_upgrade(json_t *settings);
/* A campaign that began by counting functions as its coverage keeps doing so. */
bool settings_count_edges(const json_t *settings);
/* The --max-time of a campaign that had a criterion; else 0. */
double settings_planned_s(const json_t *settings);
bool settings_exist(const char *folder);
json_t *settings_load(const char *folder, GError **error);
