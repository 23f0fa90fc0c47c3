/* A target's origins.csv tells where those of its stored inputs came from that it did not find. */
#pragma once

#include "base/error.h"

#define ORIGINS_FILE "origins.csv"

typedef enum {
    SOURCE_PROJECT,
    SOURCE_SEEDS,       /* those of --seeds */
    SOURCE_SHIFTED,     /* any seed, behind a few zeroes */
    SOURCE_OTHER_BUILD, /* of the same harness */
    SOURCE_OTHER_TARGET,
    /* Inputs of these last two are never deleted. */
    SOURCE_OWN_SEEDS,
    SOURCE_BUG, /* it has failed on some build */
    N_SOURCES
} Source;

/* The sources whose inputs are taken only for what they add. */
#define N_TRIED_SOURCES SOURCE_OWN_SEEDS

typedef struct {
    char *path;
    GHashTable *origins;   /* by an input's name: a file, or a target */
    GHashTable *permanent; /* the names of those that are never deleted */
    GString *unsaved;
} Origins;

/* `folder` is the target's own in the fleet. */
Origins *origins_load(const char *folder, GError **error);
void origins_free(Origins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origins, origins_free)

/* `edges` are those that the input added, or NaN. */
void origins_note(Origins *origins, const char *name, Source source, const char *origin,
                  double edges);
bool origins_save(Origins *origins, GError **error);
