/* The static analyzers that we can run ourselves, and their command lines. */
#pragma once

#include "predict/source/unit.h"

typedef struct {
    const char *name;
    const char *package;     /* Debian's */
    const char *programs[3]; /* the names to look for in PATH, ending in NULL */

    /* True when it takes one translation unit with its flags and headers, and writes a report file.
     * Otherwise it takes plain files, `unit` is NULL, and the report is its standard output. */
    bool reads_units;
    void (*add_arguments)(GPtrArray *argv, const Unit *unit, const char *report_path);
} Analyzer;

/* Each Analyzer in a list such as "flawfinder,clang", "all" or "none". One that is asked for and
 * not installed is an error. A NULL list gives the default: Flawfinder, if it is installed. */
GPtrArray *analyzers_choose(const char *list, GError **error);
/* NULL when it is not installed. */
char *analyzer_find_program(const Analyzer *analyzer);
