/* Lays out a fleet's result for people and for other tools. A folder of campaigns is shown the same
 * way. */
#pragma once

#include "base/json.h"
#include "cli/cli.h"

/* The verdict, as a list of sentences. */
GPtrArray *fleet_verdict(const json_t *result);
/* "heap-buffer-overflow in f at a.c:1" */
char *bug_title(const json_t *bug);
/* `list` is "bug_list" or "mended_list". */
Grid *fleet_bug_grid(const json_t *result, const char *list);
/* Those that took most time come first. */
Grid *fleet_target_grid(const json_t *result, size_t most);
/* `list` is "changes" or "unreached"; only functions that no target reached are shown. */
Grid *fleet_function_grid(const json_t *result, const char *list, size_t most);
bool grid_has_rows(const Grid *grid);

void fleet_show(Cli *cli, const json_t *result, const char *folder);
GString *fleet_page(const json_t *result);
GString *fleet_markdown(const json_t *result);
/* Paths are made relative to `root`. */
GString *fleet_sarif(const json_t *result, const char *root);
