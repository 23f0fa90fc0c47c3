/* Runs a fuzzer, samples its coverage, and stops it. */
#pragma once

#include "live/director.h"
#include "live/status.h"
#include "stop/rule.h"

#define LOG_FILE "fuzzer.log"

typedef struct {
    const char *folder;
    const char *const *command;
    const char *subject;            /* NULL names it after the folder */
    const Predictions *predictions; /* may be NULL */
    const Rule *rule;               /* NULL only records */
    double sample_s, max_time_s;
    double min_time_s, stall_s; /* NaN for their defaults */
    DirectorOptions directing;
    void (*on_message)(const char *text, void *data);
    void (*on_status)(const json_t *status);
    void *data;
} RunOptions;

/* Returns the result. SIGINT, SIGTERM and SIGHUP end the run as "interrupted". */
json_t *supervise(const RunOptions *options, GPtrArray *warnings, GError **error);
