/* Saves what the fuzzers of one run find, before anything is rerun. While it lives it keeps a
 * locked file INSTANCE.run, from which another collector can finish its work if it is killed. */
#pragma once

#include "fuzz/bugs/artifact.h"

#define RUN_SUFFIX ".run"

typedef struct Collector Collector;

/* Files that are older than this call count as those of other runs. `marker` is kept, so that a
 * successor can find the run's processes. */
Collector *collector_new(const char *campaign, const char *instance, const char *marker,
                         GError **error);
/* Takes up the work that the instance's last collector left. NULL while that one still lives, and
 * when it has finished. */
Collector *collector_inherit(const char *campaign, const char *instance);
bool collector_has_left_work(const char *instance);
/* Leaves the work for a successor, unless it is finished. */
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

time_t collector_start_time(const Collector *collector);
const char *collector_marker(const Collector *collector);
const GPtrArray *collector_fuzzers(const Collector *collector);
/* Takes over `fuzzer`. */
bool collector_add_fuzzer(Collector *collector, Fuzzer *fuzzer, GError **error);

/* Saves the input that a fuzzer's output speaks of. */
bool collector_add_announced(Collector *collector, const FuzzerKind *kind,
                             const Announcement *announcement, GError **error);
/* Saves a crash that has no input, such as one in the harness's set-up. */
bool collector_add_report(Collector *collector, const char *report, GError **error);
/* Looks for new files in the fuzzers' folders, and saves a limited number. `has_more` says that it
 * should look again soon. */
bool collector_scan(Collector *collector, bool *has_more, GError **error);
/* Call these only once the fuzzers have ended. After the second, nothing is left to a successor. */
bool collector_save_all(Collector *collector, GError **error);
bool collector_finish(Collector *collector, GError **error);
