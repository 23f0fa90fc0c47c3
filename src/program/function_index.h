/* The one join from a function named elsewhere (a label, a crash frame, a coverage block) to a row
 * of a table. A function's identity is its project-relative path and its name. */
#pragma once

#include "base/error.h"

typedef struct FunctionIndex FunctionIndex;

FunctionIndex *function_index_new(void);
void function_index_free(FunctionIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionIndex, function_index_free)

/* Rows are numbered from 0 in the order they are added. */
void function_index_add(FunctionIndex *index, const char *file, const char *name, unsigned line);
const char *function_index_file(const FunctionIndex *index, size_t row);
const char *function_index_name(const FunctionIndex *index, size_t row);
unsigned function_index_line(const FunctionIndex *index, size_t row);

/* What function_index_find gives in place of a row. */
enum {
    FUNCTION_ABSENT = -1,
    FUNCTION_AMBIGUOUS = -2
};

/* The row with this name whose path shares the longest tail with `file`; at least the file's name
 * must agree, unless `file` is empty. `line` (0 if unknown) tells C++ overloads apart. */
gssize function_index_find(const FunctionIndex *index, const char *file, const char *name,
                           unsigned line);

/* A name without its parameter list, template arguments, return type or compiler clone suffix. */
char *function_plain_name(const char *name);
