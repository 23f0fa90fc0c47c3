/* Reads one FuzzTastic report. Its array can hold millions of counts and a data set many thousands
 * of reports, so it is scanned in place and not handed to a JSON library. */
#pragma once

#include "base/error.h"

typedef struct {
    double elapsed_s; /* NaN in the format of 2022, where the file's name gives the time */
    double inputs, cpu_s, edges; /* NaN unless vpfuzz wrote it */

    /* Where the report's list starts in the scanned text; the kind that it lacks is NULL. In place
     * of all the counts, vpfuzz can write "changes": pairs of a block and its new count. */
    const char *counts, *changes;

    size_t blocks;   /* how many counts there are */
    guint8 *covered; /* 1 for each block with a count above 0; reused from report to report */
    size_t capacity; /* of `covered` */
} CoverageReport;

typedef enum {
    REPORT_WHOLE,
    REPORT_CUT_OFF,
    REPORT_MALFORMED
} ReportState;

/* Start with a zeroed `report`, and free its `covered` after the last scan. */
ReportState coverage_report_scan(CoverageReport *report, const char *text, size_t length);
/* These step through `counts` and `changes`; false at the end, and for NULL. */
bool coverage_report_next_count(const char **list, guint64 *count);
bool coverage_report_next_change(const char **list, guint64 *block, guint64 *count);
/* Does this look like the start of a report? `head` ends in NUL. */
bool coverage_report_recognise(const char *head);
