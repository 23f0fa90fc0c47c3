/* Which of a checkout's files are the project's own code. */
#pragma once

#include "base/error.h"

typedef struct {
    GStrv exclude, include; /* globs, or NULL */
    bool include_all;
} SelectionRules;

typedef struct Selection Selection;

/* With `guess`, tests, examples and vendored code are left out unless the rules include them. */
Selection *selection_new(const GPtrArray *files, const SelectionRules *rules, bool guess);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* The length of the leading part of `file` (a folder, or all of it) that is left out by guess. */
size_t selection_guessed_out(const Selection *selection, const char *file);
bool selection_excluded(const Selection *selection, const char *file);
bool selection_keeps(const Selection *selection, const char *file);

/* Does the glob match the path, one of its folders, or a tail of either? */
bool glob_matches(const char *glob, const char *file);
