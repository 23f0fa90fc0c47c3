/* The lines and the functions in which two revisions of a repository differ. */
#pragma once

#include "base/error.h"

typedef struct {
    char *file; /* relative to the folder that was asked */
    guint32 first_line, last_line;
    /* Lines were only removed, from between these two. At a file's ends one of them is no line. */
    bool is_deletion;
} ChangedLines;

/* An array of ChangedLines, with the lines of HEAD in a range "BASE..HEAD". With three dots, the
 * base is the commit where the two parted. A lone revision is a base for the HEAD that is checked
 * out. White space does not count, nor does a file that HEAD lacks. */
GArray *changed_lines(const char *folder, const char *range, GError **error);
/* Do they change the code that spans these lines of their file? */
bool changed_lines_touch(const ChangedLines *lines, guint32 first_line, guint32 last_line);

/* Named as program/outline reads it from the text. */
typedef struct {
    char *file, *name; /* the file is relative to the folder that was asked */
    guint32 first_line, last_line;
} ChangedFunction;

/* An array of ChangedFunction: the functions of `revision` that are different or missing in
 * `other`, with their lines in `revision`. White space does not count. */
GArray *changes_between(const char *folder, const char *revision, const char *other,
                        GError **error);
/* The same for the functions of HEAD in a range, as changed_lines takes it. */
GArray *changes_of_range(const char *folder, const char *range, GError **error);

/* The commits at the ends of such a range. The caller frees them, also after a failure. */
bool changes_resolve_range(const char *folder, const char *range, char **base, char **head,
                           GError **error);
/* The base of such a range, and the commit that is checked out. NULL when there is none. */
char *changes_base_commit(const char *folder, const char *range);
char *changes_head_commit(const char *folder);
