/* Matches foreign paths to a project's files. A foreign path was written on another machine, or
 * is relative to an unknown folder. */
#pragma once

#include "base/error.h"

/* Turns \ into / and folds . and .. ; what climbs above the start is dropped. */
char *path_normalize(const char *path);
/* How many whole components two normalized paths share, counted from the right. */
size_t path_shared_tail(const char *a, const char *b);

/* How well a known path fits a foreign one: 0 when the files' names differ, and from 2 up the
 * longer their shared tail is. Between equal tails, a known path that is all of the tail fits
 * better. Paths that fit equally well are never told apart by a guess. */
size_t path_fit(const char *known, const char *foreign);
/* Those of `known` that fit best, borrowed. A relative foreign path counts from the project's root:
 * it must fit whole, and of several files it means those under the fewest folders. */
GPtrArray *paths_fitting_best(const GPtrArray *known, const char *foreign);

typedef struct {
    GHashTable *files;    /* foreign path -> project-relative path */
    GPtrArray *ambiguous; /* foreign paths that fit several files, or roots, equally well */
} PathMatches;

/* Matches all the paths of one report together, under one inferred root, so that an SDK's a.c does
 * not land on the project's. `root` is where the project lies on this machine. */
PathMatches *paths_match(const GPtrArray *foreign_paths, const GPtrArray *project_files,
                         const char *root);
void path_matches_free(PathMatches *matches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathMatches, path_matches_free)

/* File name -> GPtrArray of the `paths` (borrowed) that end in it. */
GHashTable *paths_by_name(const GPtrArray *paths);

/* A path from a binary, as the part of it that names a file below `root`; else all of it. */
const char *path_in_project(const char *root, const char *file);
