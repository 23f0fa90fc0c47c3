/* Reads a compilation database (compile_commands.json), even one made on another machine. */
#pragma once

#include "predict/source/unit.h"

#define COMPILE_DB_NAME "compile_commands.json"

/* The database in the project's top folder or in a folder right below it, or NULL. */
char *compile_db_find(const char *root, const GPtrArray *project_files);

/* One unit for each C or C++ file of the project that has an entry; the first entry wins. */
GPtrArray *compile_db_load(const char *path, const char *root, const GPtrArray *project_files,
                           GPtrArray *warnings, GError **error);
