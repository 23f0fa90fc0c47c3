/* A target's stored inputs: its corpus/, and on the shelves of quarantine/ those that a fuzzer is
 * not to load. Files are named by their SHA-1, as libFuzzer names them. `folder` is always the
 * target's own in the fleet, and `stored` the path of an input within it. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

#define QUARANTINE_FOLDER "quarantine"
#define MAX_INPUT_BYTES ((size_t)16 << 20)

typedef enum {
    SHELF_CRASH = ARTIFACT_CRASH,
    SHELF_TIMEOUT = ARTIFACT_TIMEOUT,
    SHELF_OOM = ARTIFACT_OOM,
    SHELF_SLOW,
    SHELF_CUT,   /* a fuzzer has ended it early, and it has yet to run to its end */
    SHELF_SPARE, /* it adds no coverage, but must be kept */
    SHELF_CORPUS,
    N_SHELVES
} Shelf;

/* Ends in NULL. */
extern const char *const shelf_names[N_SHELVES + 1];

char *corpus_name_of(const GString *input);
/* Is it what corpus_name_of could give? Other files were put there by the user. */
bool corpus_is_own_name(const char *name);
/* The `stored` of an input with this name. */
char *corpus_stored_path(Shelf shelf, const char *name);
/* What tells `stored` from all others, wherever the input is moved. */
const char *corpus_stored_name(const char *stored);
Shelf corpus_shelf(const char *stored);
/* Is an input of this name on any shelf? */
bool corpus_has(const char *folder, const char *name);

/* Sets `has_added` unless some shelf has the input already. */
bool corpus_add(const char *folder, const GString *input, bool *has_added, GError **error);
/* Stores an input that crashed another build, so that it is tried on this one. */
bool corpus_add_suspect(const char *folder, const GString *input, GError **error);
/* Adds the inputs that the fuzzer keeps elsewhere, as in AFL++'s queue. */
bool corpus_collect(const Fuzzer *fuzzer, const char *folder, GError **error);
/* AFL++ does not start from an empty corpus. */
bool corpus_fill_if_empty(const char *folder, GError **error);

/* The `stored` of all inputs on a shelf, sorted. */
GPtrArray *corpus_list(const char *folder, Shelf shelf);
size_t corpus_count(const char *folder, Shelf shelf);
/* The paths of the inputs that have crashed its present build: one for each stack, and then with
 * `takes_all` the others. */
GPtrArray *corpus_list_crashes(const char *folder, bool takes_all);

/* An input that is gone was moved by another worker, which is no error. */
bool corpus_move(const char *folder, const char *stored, Shelf shelf, GError **error);
/* Moves the corpus's copy of this input, if it has one. */
bool corpus_move_copy(const char *folder, const GString *input, Shelf shelf, GError **error);
