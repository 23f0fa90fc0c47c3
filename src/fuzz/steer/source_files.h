/* Tells which of the source files that a binary names are a focus's files. The binary may have been
 * built in any folder, and may hold namesakes from other folders or projects. */
#pragma once

#include "program/focus.h"
#include "program/function_index.h"

typedef struct SourceFiles SourceFiles;

/* Borrows all. `paths` and `functions` are the binary's. */
SourceFiles *source_files_new(const Focus *focus, const GPtrArray *paths,
                              const FunctionIndex *functions);
void source_files_free(SourceFiles *files);

/* The positions in `paths`, as guint32, of those that are this file. `function` is one that it
 * defines, or "". */
GArray *source_files_find(const SourceFiles *files, const char *file, const char *function);
/* Does the binary name this file so briefly that it may as well mean a namesake? */
bool source_files_is_in_doubt(const SourceFiles *files, const char *file);
