/* The addresses at which a binary's functions begin, inlined copies included. */
#pragma once

#include "binary/debug_info.h"
#include "program/coverage_map.h"

#define NO_CALLER G_MAXUINT32

/* A function's code in one place. */
typedef struct {
    Probe *function;
    guint32 caller; /* the copy that it is inlined into, or NO_CALLER */
} Copy;

typedef struct {
    guint64 address;
    guint32 copy;
} Site;

typedef struct {
    GArray *copies;
    GArray *sites; /* by address; several can share one */
} Sites;

/* Adds the project's functions to `functions`, which must outlive the result. */
Sites *sites_read(DebugInfo *info, CoverageMap *functions);
void sites_free(Sites *sites);

/* The first site at or above this address. */
size_t sites_find(const Sites *sites, guint64 address);
/* Does any function at this site still count as not reached? */
bool sites_is_open(const Sites *sites, size_t index);
void sites_mark_reached(const Sites *sites, size_t index);
