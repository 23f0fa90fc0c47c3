/* Asks git, read-only and without running any program that a repository's settings name. */
#pragma once

#include "base/error.h"

/* Without --text, a file that .gitattributes marks as -diff or binary gets no hunks. */
#define GIT_PATCH_FLAGS                                                                            \
    "-p", "-U0", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/",      \
        "--dst-prefix=b/"
#define GIT_SOURCE_FILES "*.c", "*.h", "*.cc", "*.cpp", "*.cxx", "*.hh", "*.hpp", "*.inc"

/* Returns its standard output. `args` ends in NULL. */
GString *git_run(const char *repository, const char *const *args, GError **error);

/* The lines of the old file that a hunk replaces. */
typedef struct {
    guint32 old_first, old_count;
} Hunk;

typedef struct {
    char *old_path; /* NULL for a new file */
    GArray *hunks;  /* Hunk */
} FileChange;

/* A list of FileChange, from a patch made with GIT_PATCH_FLAGS. */
GPtrArray *git_parse_patch(const char *patch);
