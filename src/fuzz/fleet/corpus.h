/* Fills a target's corpus/ in a fleet. Files are named by their SHA-1, as libFuzzer names them.
 * `folder` is always the target's own, in which corpus/ lies. */
#pragma once

#include "fuzz/fleet/target.h"

/* Adds NAME_seed_corpus.zip, unless that is as it was last time, and the folder NAME_seed_corpus.
 * Never leaves the corpus empty. Sets `has_added` if any input was new. */
bool corpus_add_seeds(const Harness *harness, const char *folder, bool *has_added,
                      GPtrArray *warnings, GError **error);
/* Adds the inputs that the fuzzer keeps elsewhere, as in AFL++'s queue. */
bool corpus_collect(const Fuzzer *fuzzer, const char *folder, GError **error);
size_t corpus_size(const char *folder);
