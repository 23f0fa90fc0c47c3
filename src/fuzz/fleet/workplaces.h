/* Fuzzers keep inputs outside the corpus: AFL++ in its queue, and any that starts from a part of
 * the corpus in that part. `folder` is always the target's own in the fleet. */
#pragma once

#include "fuzz/fleet/target.h"

/* Adds those inputs to the corpus, while no fuzzer runs.  */
bool workplaces_gather(const Target *target, const char *folder, GError **error);
/* A fuzzer that resumes from its queue would never see new seeds, nor miss what is gone. This makes
 * the next ones start from the corpus again, and must follow the gathering. */
void workplaces_discard_queues(const Target *target, const char *folder);

/* Gives a slot these inputs as its part. */
bool workplaces_fill_part(const char *folder, size_t slot, const GPtrArray *stored, GError **error);
/* Once its finds are in the corpus. Each queue then lacks them, until it is refreshed before its
 * fuzzer next starts. */
void workplaces_remove_part(const char *folder, size_t slot);
bool workplaces_refresh_queue(const Fuzzer *fuzzer, const char *folder, GError **error);
