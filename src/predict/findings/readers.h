/* One reader for each format. Each fills a Report, and only formats.c calls them. */
#pragma once

#include "base/json.h"
#include "predict/findings/report.h"

#include <libxml/xmlreader.h>

bool sarif_read(Report *report, JsonSpan document, GError **error);
bool infer_read(Report *report, JsonSpan document, GError **error);
bool codechecker_read(Report *report, JsonSpan document, GError **error);
bool semgrep_read(Report *report, JsonSpan document, GError **error);

/* These start on the root element, and leave syntax errors to the caller. */
void cppcheck_read(Report *report, xmlTextReader *xml);
void plist_read(Report *report, xmlTextReader *xml);

/* Flawfinder's or CodeQL's; sets REPORT_UNKNOWN_FORMAT for any other text. */
bool csv_report_read(Report *report, const char *text, size_t length, GError **error);

/* Cppcheck lists remarks on its own analysis among the findings, in each of its formats. */
bool cppcheck_is_noise(const char *id);
/* The remarks which mean that it did not get through the file. */
bool cppcheck_gave_up(const char *id);
