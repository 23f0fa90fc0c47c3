/* Runs each of a target's stored inputs before any fuzzing, in shards for the workers. Every call
 * does so, since a plug-in or a data file can change a target whose build looks the same. */
#pragma once

#include "fuzz/fleet/checker.h"

/* Lists the inputs, the newest first, and sets `count`. */
bool corpus_check_plan(const char *folder, bool with_slow, bool with_hangs, size_t *count,
                       GError **error);
/* The set of the names in that list. */
GHashTable *corpus_check_planned_names(const char *folder);

/* Runs one shard of that list, but nothing after a deadline other than 0. Fails if any other input
 * did not run, as after an interrupt. `load_s` is set to what all its inputs take that are in the
 * corpus. */
bool corpus_check_shard(Checker *checker, size_t shard, size_t shards, gint64 deadline,
                        double *load_s, GError **error);
/* The same for these inputs, which have been stored since. */
bool corpus_check_inputs(Checker *checker, GPtrArray *stored, GError **error);
