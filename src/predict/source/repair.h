/* Repairs a parse that lacks a header. clang drops every statement that uses one of the header's
 * names, branches and calls included. Declaring stand-ins for those names in a prelude, and parsing
 * again, brings them back. */
#pragma once

#include "predict/source/cursor.h"

/* The prelude exists in memory only. */
#define REPAIR_PRELUDE_PATH "/greenfuzz-stand-ins.h"

typedef struct {
    guint32 errors;
    GPtrArray *missing;      /* headers that were not found */
    GPtrArray *missing_from; /* for each, the folder of the file that asked for it */
    GString *prelude;        /* the stand-ins; empty when a second parse would gain nothing */
} Diagnosis;

/* Reads the errors of a parse. `parsed` may be NULL. */
Diagnosis *diagnosis_new(CXTranslationUnit parsed);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)
