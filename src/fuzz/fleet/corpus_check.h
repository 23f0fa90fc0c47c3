/* Runs each of a target's stored inputs once on each build, before any fuzzing. The work is cut
 * into shards for the workers. The lists of what has run go with the campaign's record, so a new
 * build starts without any. */
#pragma once

#include "fuzz/fleet/checker.h"

/* Lists the inputs that have not run on this build, and sets `count`. */
bool corpus_check_plan(const char *folder, bool with_hangs, size_t *count, GError **error);
/* Runs one shard of that list. Fails if any of its inputs did not run, as after an interrupt. */
bool corpus_check_shard(Checker *checker, size_t shard, size_t shards, GError **error);
/* For the end of a call that checked the corpus: what it has gained since, a fuzzer has run. */
bool corpus_check_note_fuzzed(const char *folder, GError **error);
