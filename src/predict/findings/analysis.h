/* The findings of all reports, placed in a project's files and functions. */
#pragma once

#include "predict/findings/report.h"

typedef struct {
    const char *tool, *file, *rule;
    guint32 line;
    gssize function; /* a position in the list of functions, or -1 */
} PlacedFinding;

/* Where one report's findings fell. */
typedef struct {
    char *name, *tools;
    size_t in_function, outside_function, in_no_file, without_position;
} ReportTally;

typedef struct {
    const char *root;
    const GPtrArray *files, *functions;
    GStrv ignored_rules;

    GPtrArray *tools; /* those that ran */
    GArray *findings; /* PlacedFinding: one for each tool, file and line */
    GArray *tallies;  /* ReportTally */

    /* Sets of pairs of a tool and a file. In `scanned`, a tool alone stands for all files. */
    GHashTable *unanalyzed, *scanned;
    /* For each tool, file and line, the number (from 1) of the last report that had it. */
    GHashTable *last_report;
    GStringChunk *strings;
} Analysis;

/* Everything is borrowed. `functions` is sorted, and `ignored_rules` may be NULL. */
Analysis *analysis_new(const char *root, const GPtrArray *files, const GPtrArray *functions,
                       GStrv ignored_rules);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

void analysis_add(Analysis *analysis, const Report *report, GPtrArray *warnings);
/* Adds a report, or each one below a folder. Fails when there are findings and none is in a file of
 * the project. */
bool analysis_add_path(Analysis *analysis, const char *path, GPtrArray *warnings, GError **error);
/* Did the tool run, and not fail on this file? */
bool analysis_covers(const Analysis *analysis, const char *tool, const char *file);
/* Sorts the findings, and returns the text of findings.csv. */
GString *analysis_table(Analysis *analysis);
