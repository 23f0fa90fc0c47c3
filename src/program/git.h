/* Asks git, read-only and without running any program that a repository's settings name. */
#pragma once

#include "base/error.h"

/* Without --text, a file that .gitattributes marks as -diff or binary gets no hunks. */
#define GIT_PATCH_FLAGS                                                                            \
    "-p", "-U0", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/",      \
        "--dst-prefix=b/"
#define GIT_SOURCE_FILES "*.c", "*.h", "*.cc", "*.cpp", "*.cxx", "*.hh", "*.hpp", "*.inc"

/* These and what else a compiler or a generator of parsers reads. */
#define GIT_COMPILED_FILES                                                                         \
    GIT_SOURCE_FILES, "*.C", "*.H", "*.c++", "*.h++", "*.hxx", "*.inl", "*.ipp", "*.tcc", "*.tpp", \
        "*.def", "*.h.in", "*.c.in", "*.y", "*.yy", "*.l", "*.ll", "*.rl", "*.re", "*.S"

/* Returns its standard output. `args` ends in NULL. */
GString *git_run(const char *repository, const char *const *args, GError **error);

/* The same with a blank for each NUL, which would hide all that comes after it, as in UTF-16. */
GString *git_run_for_text(const char *repository, const char *const *args, GError **error);
GString *git_read_file(const char *folder, const char *revision, const char *path, GError **error);

/* The lines of the old file that a hunk replaces, and those that replace them. A side without lines
 * names the line before. */
typedef struct {
    guint32 old_first, old_count, new_first, new_count;
} Hunk;

typedef struct {
    char *old_path; /* NULL for a new file */
    GArray *hunks;  /* Hunk */
} FileChange;

/* A list of FileChange, from a patch made with GIT_PATCH_FLAGS. */
GPtrArray *git_parse_patch(const char *patch);

/* The array of Hunk that leads from one text to the other. */
GArray *git_compare_texts(const GString *from, const GString *to, GError **error);
