/* The inputs that a finished AFL++ campaign saved, and when it found them. */
#pragma once

#include "fuzzers/fuzzer.h"

typedef struct {
    double time_s; /* infinite for a copy from another instance, which has the true time */
    char *path;
    bool is_finding; /* else it is of the queue */
    FindingClass class;
} SavedInput;

typedef struct {
    GPtrArray *instances; /* their folders */
    GArray *inputs;       /* SavedInput, earliest first */
    double length_s;
} AflOutput;

/* `folder` is an output folder, or one instance. */
AflOutput *afl_output_load(const char *folder, GError **error);
void afl_output_free(AflOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AflOutput, afl_output_free)

/* The fuzzer that would have run this target as the campaign ran its own. */
Fuzzer *afl_output_fuzzer(const AflOutput *output, const char *const *target);
