/* Which of a checkout's files are the project's own code. */
#pragma once

#include "base/error.h"

typedef struct {
    GStrv exclude, include; /* globs, or NULL */
    bool include_all;
} SelectionRules;

/* Why a file is left out. */
typedef enum {
    OMISSION_NONE,
    OMISSION_TEST,
    OMISSION_VENDOR_NAME,
    OMISSION_LICENCE,
    OMISSION_NOT_BUILT, /* by a compilation database, of which a selection knows nothing */
    OMISSION_EXCLUDED,
    N_OMISSIONS
} Omission;

typedef struct Selection Selection;

/* With `guess`, tests, examples and vendored code are left out unless the rules include them. */
Selection *selection_new(const char *root, const GPtrArray *files, const SelectionRules *rules,
                         bool guess);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

typedef struct {
    Omission omission;
    size_t length; /* of the leading part of the path that it rests on: a folder, or all of it */
    bool is_test;  /* also set for the tests of a vendored library */
} Judgement;

/* What names and licences say of the file. The outermost folder decides. */
Judgement selection_guess(const Selection *selection, const char *file);
/* Keeps a file against that guess. */
void selection_adopt(Selection *selection, const char *file);
bool selection_excluded(const Selection *selection, const char *file);
bool selection_keeps(const Selection *selection, const char *file);

/* Does the glob match the path, one of its folders, or a tail of either? */
bool glob_matches(const char *glob, const char *file);
