/* Joins the results of translation units, to the same outcome in whatever order they arrive. */
#pragma once

#include "predict/source/project.h"

typedef struct Merge Merge;

Merge *merge_new(Project *project);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* Safe to call from several threads. Of the functions that a harness defines, only those in the
 * project's headers are listed; the others serve only as entries. */
void merge_add(Merge *merge, size_t unit_index, bool is_harness, GVariant *result, bool was_cached);
/* Did any unit so far read this project file? */
bool merge_has_read(const Merge *merge, const char *file);
/* The functions so far, sorted; the list borrows them. */
GPtrArray *merge_functions(const Merge *merge);
/* Lists the functions of the files that the selection has come to keep. */
void merge_adopt(Merge *merge, const GPtrArray *files);
/* Fills in the project's functions and figures. */
void merge_finish(Merge *merge);
