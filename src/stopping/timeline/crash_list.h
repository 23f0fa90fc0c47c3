/* Reads a trial's list of crashes, and tells their bugs apart by the sanitizer's reports. */
#pragma once

#include "crash/identity.h"
#include "stopping/timeline/trial.h"

/* Reads the crashes.csv in `folder`, if there is one, and the logs that it names. */
bool crash_list_load(Trial *trial, const char *folder, BugRule rule, GPtrArray *warnings,
                     GError **error);
