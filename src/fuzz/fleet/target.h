/* One of a fleet's fuzz binaries, with the options that OSS-Fuzz would run it with. */
#pragma once

#include "fuzz/bugs/life_cycle.h"
#include "fuzz/fuzzers/fuzzer.h"

typedef struct {
    char *name, *path;
    char *harness;          /* the name of its file, which its other builds have too */
    const FuzzerKind *kind; /* NULL when it is no fuzz target */
    char *problem;          /* why it cannot be run, or NULL; the rest may then be incomplete */

    GStrv words; /* its binary, and any arguments that a script gives that */
    GStrv environment;
    GHashTable *flags; /* libFuzzer's by name, as OSS-Fuzz gives them for every fuzzer */
    double timeout_s;  /* for one input */
    Build build;       /* without its number */
    char *seeds;       /* a digest of them */
    gint64 written_ns; /* of its binary */
} Target;

/* Is it named like a library, or like one of a fuzzer's own programs? */
bool target_is_tool(const char *path);
/* The fuzzer that this binary, or the one behind this script, was built for; or NULL. */
const FuzzerKind *target_kind_of(const char *path);

/* Reads NAME.options and looks at the binary. `path` is absolute. */
Target *target_load(const char *path, const FuzzerKind *kind, GPtrArray *warnings);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Are they two builds of one harness? */
static inline bool targets_are_twins(const Target *one, const Target *other)
{
    return one != other && g_str_equal(one->harness, other->harness);
}

bool target_has_twin(const Target *target, const GPtrArray *targets);

/* The length to which its fuzzer cuts stored inputs; 0 for none. */
size_t target_max_len(const Target *target);
