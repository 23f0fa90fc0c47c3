/* The one store that groups crashes into bugs, for a campaign, a fleet, a folder of campaigns or a
 * pile of logs. A bug's id never changes, whatever becomes of its code or of the grouping. */
#pragma once

#include "crash/testcase.h"

/* Whether the build from before a change has a bug too. */
typedef enum {
    ON_BASE_UNKNOWN,
    ON_BASE_NO,
    ON_BASE_YES,
    ON_BASE_PARTLY /* its inputs show a fault besides that the base lacks */
} OnBase;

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
    bool has_returned;         /* after a fix */
    OnBase on_base;            /* in the present call */
    bool has_borrowed_id;      /* in the present call: on the base, its id is another bug's */
    char *first_seen, *commit; /* "" when unknown */
    char *earned_by;           /* the target whose history counts it, or "" */
    double earned_s;           /* from this age on */
    bool is_shrunk;            /* its minimized testcase can get no smaller */
    bool is_shrinking_tried;   /* in the present call */

    /* What the user has decided; see fuzz/bugs/triage.h. */
    bool is_ignored;
    char *reason;
    char *same_as; /* the id of the oldest bug of its group, unless it is that */
} Bug;

typedef struct {
    GPtrArray *bugs; /* in order of first appearance */
    GHashTable *by_key, *by_id;
} BugStore;

Bug *bug_new(void);
/* Those of all its testcases. */
size_t bug_crashes(const Bug *bug);
/* The most useful of its testcases. */
const Testcase *bug_example(const Bug *bug);
/* NULL when it has none. */
Testcase *bug_minimized(const Bug *bug);
const char *bug_group_id(const Bug *bug);

BugStore *bug_store_new(void);
void bug_store_free(BugStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BugStore, bug_store_free)

/* Call it after changing the bugs, their testcases' keys or their ids directly. */
void bug_store_index(BugStore *store);

/* NULL when there is none. */
Bug *bug_store_find_key(const BugStore *store, const char *key);
Bug *bug_store_find_id(const BugStore *store, const char *id);

/* The bugs, borrowed, whose id starts so. Failing that, those that have such an id besides. The
 * parts of a bug that has split come with it. */
GPtrArray *bug_store_match(const BugStore *store, const char *start);

/* The bug with this crash's key. If there is none, it is made, and the caller must give it a
 * testcase. `id`, unless it is "", is the one that the crash was given earlier. */
Bug *bug_store_open(BugStore *store, const Testcase *crash, const char *id);
/* Counts the crash for its bug, and returns that. A bug keeps one testcase for each target and
 * variant: the first of the most useful. */
Bug *bug_store_add(BugStore *store, const Testcase *crash, const char *id);
void bug_store_add_id(BugStore *store, Bug *bug, const char *id);

/* Adds the id that a fresh folder would give the bug for this crash, unless another bug has it. */
void bug_store_add_name(BugStore *store, Bug *bug, const Testcase *crash);
