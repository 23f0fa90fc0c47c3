/* A program's probes, and how many inputs reached each. */
#pragma once

#include "base/error.h"

#define HARNESS_FUNCTION "LLVMFuzzerTestOneInput"
/* A compiled file's probes: file, function, line and block. */
#define PROBES_VARIANT "a(ayayuu)"

typedef struct {
    char *file, *function;
    guint32 line;  /* the function's */
    guint32 block; /* its position in the function: 0 is the entry */
    guint64 inputs;
} Probe;

typedef struct {
    GPtrArray *probes; /* in the order they were added */
    GHashTable *known;
    guint64 inputs; /* all that ran */
    double cpu_s;   /* that they took */
    double edges;   /* as the fuzzer counts them; 0 when unknown */
} Census;

Census *census_new(void);
void census_free(Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

/* NULL when there is none. A header's function is one probe, however many files compiled it. */
Probe *census_find(const Census *census, const char *file, const char *function, guint32 block);
/* Finds it, or adds it with no inputs. */
Probe *census_add(Census *census, const char *file, const char *function, guint32 line,
                  guint32 block);
/* Adds the bytes of a PROBES_VARIANT, and returns its probes in order, borrowed. */
GPtrArray *census_add_list(Census *census, const void *list, size_t size);
void census_clear_counts(Census *census);
/* Edges cannot be added, so the larger number stays. */
void census_add_counts(Census *sum, const Census *added);

GString *census_table(const Census *census);
/* Adds the counts in such a table. */
bool census_add_table(Census *census, const char *path, GError **error);
