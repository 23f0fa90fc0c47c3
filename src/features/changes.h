/* The functions in which two revisions of a repository differ. */
#pragma once

#include "base/error.h"

typedef struct {
    char *file, *name; /* the file is relative to the folder that was asked */
    guint32 first_line, last_line;
} ChangedFunction;

/* The ChangedFunction that `revision` has, and `other` lacks or has otherwise. White space does not
 * count. */
GArray *changes_between(const char *folder, const char *revision, const char *other,
                        GError **error);
/* Those of HEAD in "BASE..HEAD". With three dots the base is where the two parted, and a lone
 * revision is a base for the HEAD that is checked out. */
GArray *changes_of_range(const char *folder, const char *range, GError **error);
