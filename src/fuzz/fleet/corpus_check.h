/* Runs each of a target's stored inputs before any fuzzing, in shards for the workers. Every call
 * does so, since a plug-in or a data file can change a target whose build looks the same. */
#pragma once

#include "fuzz/fleet/checker.h"

/* Lists the inputs, and sets `count`. */
bool corpus_check_plan(const char *folder, bool with_hangs, size_t *count, GError **error);
/* Runs one shard of that list. Fails if any of its inputs did not run, as after an interrupt. */
bool corpus_check_shard(Checker *checker, size_t shard, size_t shards, GError **error);
