/* Finds recorded campaigns below a path, by their content. */
#pragma once

#include "base/error.h"

typedef enum {
    SOURCE_FUZZTASTIC,
    SOURCE_GREEN_TABLE,
    SOURCE_FUZZBENCH,
    SOURCE_PLOT_DATA
} SourceKind;

typedef struct {
    SourceKind kind;
    char *folder;
    GPtrArray *files; /* one, but for a folder of FuzzTastic reports */
    /* For FuzzTastic, where one source is one trial: */
    char *subject, *fuzzer, *trial;
    char *blocks_path; /* NULL when no metadata was found */
} Source;

/* A list of Source, each at most once. A path with nothing in it is an error. */
GPtrArray *sources_discover(const GPtrArray *paths, GError **error);
