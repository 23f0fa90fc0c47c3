/* Reads seeds from a folder or from a zip file. */
#pragma once

#include "base/error.h"

/* The paths of the files below a folder, sorted. Hidden files are seeds too, but hidden folders
 * such as .git are not. Links are followed. */
GPtrArray *seed_files_list(const char *folder);

/* Gets each member of an archive with its name there. One of over 16 MB comes cut off a little past
 * that size. */
typedef bool (*TakeSeed)(const GString *input, const char *member, void *data, GError **error);
bool seed_files_unpack(const char *path, TakeSeed take, void *data, GError **error);
