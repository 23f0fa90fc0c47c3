/* A target's corpus/ in a fleet. Files are named by their content, as libFuzzer names them. */
#pragma once

#include "fleet/harness.h"

/* Adds NAME_seed_corpus.zip or that folder, unless it is as last time. Never leaves it empty. */
bool corpus_add_seeds(const Harness *harness, const char *folder, bool *has_added,
                      GPtrArray *warnings, GError **error);
/* Adds what the fuzzer keeps elsewhere. */
bool corpus_harvest(const Fuzzer *fuzzer, const char *folder, GError **error);
size_t corpus_size(const char *folder);
