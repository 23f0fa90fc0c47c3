/* A history lists the inputs that a finished campaign left, and when it found them. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef struct {
    double time_s; /* infinite for a copy from another instance, which has the true time */
    char *path;
    bool is_artifact; /* else it is of the corpus */
    ArtifactClass class;
} SavedInput;

typedef struct {
    double time_s, edges;
} EdgeCount;

typedef struct {
    GPtrArray *instances; /* the folders of AFL++'s; none for a plain corpus */
    GArray *inputs;       /* SavedInput, earliest first */
    GArray *edges;        /* EdgeCount, earliest first; may be empty */
    double length_s;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
