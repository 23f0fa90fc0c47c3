/* Runs inputs in order through a fuzzer's own tool for merging corpora, and tells what each adds to
 * the coverage of all before it. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef enum {
    GAIN_UNTRIED,
    GAIN_FAILED, /* it may have crashed or hung, so nothing is known of its coverage */
    GAIN_NONE,
    GAIN_SOME /* a new feature: an edge, or how often one is taken */
} GainKind;

struct Gain {
    GainKind kind;
    size_t edges;
};

struct CorpusMerge {
    const Fuzzer *fuzzer;
    char *scratch;
    double limit_s;  /* for one input */
    size_t max_len;  /* at which the fuzzer cuts inputs off; 0 for none */
    gint64 deadline; /* after it, or after an interrupt, inputs stay untried */

    GHashTable *features, *edges; /* sets of numbers, which honggfuzz leaves empty */
    GPtrArray *strays; /* GString: inputs that have crashed, where it does not tell which of ours
                          they are */

    GPtrArray *useful; /* the paths of those that have added something */
};

/* Keeps its files in a new folder below `scratch`. */
CorpusMerge *corpus_merge_new(const Fuzzer *fuzzer, const char *scratch, double limit_s);
void corpus_merge_free(CorpusMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CorpusMerge, corpus_merge_free)

/* Returns a Gain for each of these absolute paths. Each call goes on from the last. */
Gain *merge_inputs(CorpusMerge *merge, const GPtrArray *paths);

/* Is its time up, or has an interrupt come? */
bool merge_must_end(const CorpusMerge *merge);

/* --- For the fuzzers' own files --- */

void libfuzzer_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains);
void aflpp_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains);
void honggfuzz_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains);

void merge_note_feature(CorpusMerge *merge, Gain *gain, guint feature);
void merge_note_edge(CorpusMerge *merge, Gain *gain, guint edge);
/* Runs a command in the fuzzer's folder. Returns its wait status, or -1 if it was cut off. */
int merge_run(const CorpusMerge *merge, GStrv argv, GStrv environment);
/* The path in `folder` of the input with this number. Such paths sort as the numbers do. */
char *merge_numbered_path(const char *folder, size_t number);
/* Makes a folder of that name in the scratch folder, with copies of these inputs under their
 * numbers. NULL when that fails. */
char *merge_copy_inputs(const CorpusMerge *merge, const char *name, const GPtrArray *paths);
