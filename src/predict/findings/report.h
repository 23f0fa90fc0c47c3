/* An analyzer's report, whatever its format, and the functions with which a reader fills one.
 * Paths are still as the analyzer wrote them. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *tool, *file, *rule;
    const char *raw_file; /* without percent-decoding, for tools that do not escape; or NULL */
    guint32 line;
} Finding;

typedef struct {
    char *name;
    GPtrArray *tools;        /* those that ran, with or without findings */
    GArray *findings;        /* Finding */
    size_t without_position; /* how many more named no file or no line */
    GArray *failures;        /* Finding: a tool, and a file that it did not get through */
    GPtrArray *scanned;      /* the files that were read; empty when the report does not say */
    GStringChunk *strings;
} Report;

/* The error of a file that is readable and no report, such as an analyzer's metadata. */
#define REPORT_UNKNOWN_FORMAT (g_quark_from_static_string("greenfuzz-unknown-format"))

Report *report_new(const char *name);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Notes that a tool ran, and returns our name for it: "GNU C17" is "gcc". */
const char *report_add_tool(Report *report, const char *spelled);
/* Returns NULL for a finding with no position, which is only counted. */
Finding *report_add(Report *report, const char *tool, const char *file, double line,
                    const char *rule);
/* Notes that a tool did not get through a file. An empty name is ignored. */
void report_add_failure(Report *report, const char *tool, const char *file);
