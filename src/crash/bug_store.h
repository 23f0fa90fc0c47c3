/* The one store that groups crashes into bugs, for a campaign, a fleet, a folder of campaigns or a
 * pile of logs. A bug's id never changes, whatever becomes of its code or of the grouping. */
#pragma once

#include "crash/testcase.h"

typedef struct {
    char *id;
    GPtrArray *other_ids; /* by which it was known too */
    GPtrArray *testcases; /* never empty */

    /* Its life cycle, which only a fleet follows; see fuzz/bugs/life_cycle.h. */
    bool is_unreported; /* no report has named it since it came, or came back */
    bool is_of_diff;    /* since then, only calls with --diff have seen it */
    bool is_seen;       /* it has crashed in the present call */
    bool is_fixed;
    bool was_fixed; /* when the present call began */
    bool is_fix_reported;
    bool has_returned; /* after a fix */
} Bug;

typedef struct {
    GPtrArray *bugs; /* in order of first appearance */
    GHashTable *by_key, *by_id;
} BugStore;

Bug *bug_new(void);
/* Those of all its testcases. */
size_t bug_crashes(const Bug *bug);
/* Is any of its ids in this set? */
bool bug_is_among(const Bug *bug, GHashTable *ids);

BugStore *bug_store_new(void);
void bug_store_free(BugStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BugStore, bug_store_free)

/* Call it after changing the bugs, their testcases' keys or their ids directly. */
void bug_store_index(BugStore *store);

/* NULL when there is none. */
Bug *bug_store_find_key(const BugStore *store, const char *key);
Bug *bug_store_find_id(const BugStore *store, const char *id);

/* The bug with this key. If there is none, it is made, and the caller must give it a testcase.
 * `id`, unless it is "", is the one that the crash was given earlier. */
Bug *bug_store_open(BugStore *store, const char *key, const char *id);
/* Counts the crash for its bug, and returns that. A bug keeps one testcase for each target: the
 * first that repeats, and has a command. */
Bug *bug_store_add(BugStore *store, const Testcase *crash, const char *id);
void bug_store_add_id(BugStore *store, Bug *bug, const char *id);
