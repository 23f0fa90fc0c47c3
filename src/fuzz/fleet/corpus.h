/* A target's stored inputs: its corpus/, and in quarantine/ those that would stop a fuzzer as it
 * loads them. Files are named by their SHA-1, as libFuzzer names them. `folder` is always the
 * target's own in the fleet. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

#define QUARANTINE_FOLDER "quarantine"
#define MAX_INPUT_BYTES ((size_t)16 << 20)

/* Sets `has_added` unless the corpus or the quarantine has the input already. */
bool corpus_add(const char *folder, const GString *input, bool *has_added, GError **error);
/* Adds the inputs that the fuzzer keeps elsewhere, as in AFL++'s queue. */
bool corpus_collect(const Fuzzer *fuzzer, const char *folder, GError **error);
/* AFL++ does not start from an empty corpus. */
bool corpus_fill_if_empty(const char *folder, GError **error);
size_t corpus_size(const char *folder);

/* The paths within `folder` of all stored inputs. `with_hangs` includes those known to hang. */
GPtrArray *corpus_list_stored(const char *folder, bool with_hangs);
/* What tells such a path from all others, wherever the input is moved. */
const char *corpus_stored_name(const char *stored);

/* These two take such a path. */
bool corpus_quarantine(const char *folder, const char *stored, ArtifactClass class, GError **error);
bool corpus_release(const char *folder, const char *stored, GError **error);
/* Moves the corpus's copy of this input into quarantine, if it has one. */
bool corpus_quarantine_copy(const char *folder, const GString *input, ArtifactClass class,
                            GError **error);
/* Stores an input that crashed another build, so that it is tried on this one. */
bool corpus_add_suspect(const char *folder, const GString *input, GError **error);
