/* What a report says of the fault behind a crash: its family, the statement to blame, and how bad
 * it is. These are pure functions of the report. */
#pragma once

#include "crash/report.h"

/* The worst comes first. */
typedef enum {
    SEVERITY_HIGH,
    SEVERITY_MEDIUM,
    SEVERITY_LOW,
    N_SEVERITIES
} Severity;

/* Ends in NULL. */
extern const char *const severity_names[N_SEVERITIES + 1];

/* Its kind and its access, with one name for all the kinds that one fault can show as. */
char *fault_family(const Crash *crash);
Severity fault_severity(const Crash *crash);

/* Its frames from the one to blame outwards, borrowed. Left out are helpers at the top, which only
 * do as their caller says, and those whose function or file matches one of the shell patterns in
 * `skipped`. That ends in NULL, and may be NULL. */
GPtrArray *fault_frames(const Crash *crash, const char *const *skipped);
bool frame_matches_any(const Frame *frame, const char *const *patterns);
/* Did it crash in the file that holds the harness? */
bool fault_is_in_harness(const Crash *crash);
