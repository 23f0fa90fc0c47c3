/* When a header is missing, clang drops every statement that uses one of its names, branches and
 * calls included. Declaring stand-ins for those names and parsing again brings them back. */
#pragma once

#include "source/tree.h"

/* The prelude exists in memory only. */
#define REPAIR_PRELUDE_PATH "/greenfuzz-stand-ins.h"

typedef struct {
    guint32 errors;
    GPtrArray *missing;      /* headers */
    GPtrArray *missing_from; /* for each, the folder of the file that asked for it */
    GString *prelude;        /* the stand-ins; empty when a second parse would gain nothing */
} Diagnosis;

/* `parsed` may be NULL. */
Diagnosis *diagnose(CXTranslationUnit parsed);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)
