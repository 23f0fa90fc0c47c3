/* What a record of coverage says, with paths as it wrote them. Only coverage.c calls the readers.
 */
#pragma once

#include "base/input.h"

typedef struct {
    const char *file;
    const char *function; /* NULL for a line alone */
    unsigned line;
    bool is_reached;
} Sighting;

typedef struct {
    GArray *list;
    GStringChunk *strings;
} Sightings;

Sightings *sightings_new(void);
void sightings_free(Sightings *sightings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sightings, sightings_free)

/* The function may be mangled, and follow its file's name as LLVM writes static ones. */
void sightings_add(Sightings *sightings, Sighting sighting);

bool llvm_cov_recognise(const Input *input);
bool llvm_cov_read(Sightings *sightings, Input *input, GError **error);

bool lcov_recognise(const Input *input);
bool lcov_read(Sightings *sightings, Input *input, GError **error);

/* Any number of campaigns below `path`, such as a fleet's. */
bool campaigns_read_reach(Sightings *sightings, const char *path, GPtrArray *warnings,
                          GError **error);
