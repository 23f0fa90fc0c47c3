/* Finds the logs of crashes among the other files that campaigns leave, and deduplicates them. */
#pragma once

#include "crash/dedup.h"

/* Each path is a log or a folder. A log that several paths lead to counts once. */
Dedup *crash_logs_dedup(const GPtrArray *paths, BugRule rule, GError **error);
