/* Bugs and other failing inputs as a campaign's status and a fleet's result list them. */
#pragma once

#include "fuzz/bugs/ledger.h"
#include "fuzz/bugs/life_cycle.h"
#include "fuzz/bugs/verdict.h"

typedef struct {
    char *id;
    Testcase example; /* its command is for its own input, and it counts all the bug's crashes */
    bool is_new;
    BugState state;
    GPtrArray *targets; /* the names of those that found it */
    GPtrArray *other_ids;
    size_t variants;

    /* Only a fleet knows these. A text that is not known is "". */
    char *first_seen, *commit, *reason;
    char *minimized; /* a path */
    OnBase on_base;
    bool is_stale; /* its example last gave it on an older build */

    /* These are for a call's own reports, and are not stored. */
    bool fails;           /* the call, under its --fail-on */
    GPtrArray *testcases; /* but for the minimized one */
    Testcase smallest;
    char *portable_command; /* of that one's target */
} ListedBug;

ListedBug *listed_bug_new(void);
GPtrArray *listed_bugs_new(void);
/* `example` is one of its testcases, whose paths count from `folder`. That is NULL if its command
 * is for its input already. */
ListedBug *listed_bug_of(const Bug *bug, const Testcase *example, const char *folder);
size_t listed_bugs_count_new(const GPtrArray *bugs);
/* The worst comes first. */
void listed_bugs_sort(GPtrArray *bugs);
/* At most so many of them in their order, borrowed. New ones are the last to be left out. */
GPtrArray *listed_bugs_pick(const GPtrArray *bugs, size_t most);

/* What a campaign has found. */
typedef struct {
    Found found;
    double bugs; /* NaN while there are crashes, but no report */
    GPtrArray *bug_list;
    size_t pending, unclaimed;
    size_t unexplained; /* crashes that gave no report */
    /* These are lists of Testcase. The first has only a few. */
    GPtrArray *unexplained_list, *timeout_list, *oom_list;
} Listing;

void listing_init(Listing *listing);
void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* Replaces its content. `known` has the ids of the bugs that are not new. */
void listing_fill(Listing *listing, const Ledger *ledger, GHashTable *known);

/* Adds copies of a campaign's testcases to `list`, as those of a target. Their paths then count
 * from the place where that campaign is called `folder`. */
void testcases_add_of_target(GPtrArray *list, const GPtrArray *testcases, const char *target,
                             const char *folder);
void testcase_move_below(Testcase *testcase, const char *folder);
