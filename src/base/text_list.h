/* A file with one escaped text on each line, to which workers append. */
#pragma once

#include "base/error.h"

void text_list_append(GString *list, const char *text);
/* Adds such lines to the file, after dropping one that a killed worker left unfinished. */
bool text_list_save(const char *path, const GString *list, GError **error);

/* A file that is absent holds nothing. */
GPtrArray *text_list_read(const char *path);
/* The set of the texts in all files below `folder` that match. */
GHashTable *text_list_read_all(const char *folder, const char *pattern);
