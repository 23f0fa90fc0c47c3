/* The addresses at which a binary's functions begin, inlined copies included. */
#pragma once

#include "fuzz/binary/debug_info.h"
#include "program/coverage_map.h"

#define NO_CALLER G_MAXUINT32

/* A function's code in one place: out of line, or inlined at one call. */
typedef struct {
    Probe *function;
    guint32 caller; /* the instance that it is inlined into, or NO_CALLER */
    bool is_inlined;
} Instance;

/* An address at which an instance can be entered. */
typedef struct {
    guint64 address;
    guint32 instance; /* an index into Sites.instances */
} Site;

typedef struct {
    GArray *instances;
    GArray *sites; /* by address; several can share one */
} Sites;

/* Adds the project's functions to `functions`, which must outlive the result. */
Sites *sites_read(DebugInfo *info, CoverageMap *functions);
void sites_free(Sites *sites);
/* Adds a site for a probe of the caller's, which leaves them unsorted. */
void sites_add(Sites *sites, guint64 address, Probe *probe);

/* The first site at or above this address. */
size_t sites_find(const Sites *sites, guint64 address);
/* These concern the function at a site and all the functions that it is inlined into.
 * The site is unreached while any of them is. */
bool sites_is_unreached(const Sites *sites, size_t index);
void sites_mark_reached(const Sites *sites, size_t index, GPtrArray *newly_reached);
