/* Writes and reads how a campaign stands: status.json while it runs, and result.json once it has
 * ended. */
#pragma once

#include "fuzz/campaign/record.h"
#include "stopping/rules/criterion.h"

/* A status with the coverage; verdict_add adds the artifacts. `stopper` may be NULL. */
json_t *status_new(const Record *record, const Stopper *stopper, double sample_s);
void status_add_forecast(json_t *status, const Record *record, const Forecaster *forecaster);
/* Adds the reason and the time, and writes both files. */
bool status_finish(json_t *status, const Record *record, const char *reason, GError **error);
bool status_write(const json_t *status, const char *folder, const char *name, GError **error);
/* With "state": running, ended, or killed when no instance runs and it has no result. The
 * artifacts are as they stand now. */
json_t *status_load(const char *folder, GPtrArray *warnings, GError **error);
