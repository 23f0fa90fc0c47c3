/* A bug's life from call to call and from build to build: when it is new, when it is fixed, and
 * when it has come back. These are pure functions of what runs have shown. */
#pragma once

#include "crash/bug_store.h"

typedef struct {
    size_t number; /* grows whenever the target's code changes */
    char *code;    /* a digest of the binary and its own libraries */
    char *setup;   /* a digest of its options */
    char *options; /* its sanitizers' variables, as a NAME=VALUE on each line */
    char *traits;  /* its fuzzer and its sanitizers, joined by blanks */
} Build;

void build_clear(Build *build);

/* What the runs of one testcase on one build have shown. */
typedef struct {
    size_t crashed;         /* with its own bug */
    size_t clean;           /* known to have started, and to have ended normally */
    size_t inconclusive;    /* any other end, such as a hang or another bug's crash */
    const Testcase *crash;  /* the first of those that `crashed` counts */
    bool has_left_its_line; /* its statement is elsewhere now, so another may crash there */
} Retest;

typedef enum {
    BUG_UNFOLLOWED, /* a campaign does not follow its bugs */
    BUG_KNOWN,      /* nor does a folder of campaigns */
    BUG_OPEN,
    BUG_FIXED,
    BUG_UNSURE,    /* it does not repeat reliably, so nothing can show that it is fixed */
    BUG_UNCHECKED, /* the call does not have the targets on which it crashes */
    BUG_IGNORED,
    N_BUG_STATES
} BugState;

/* `was_reported` says that the last call wrote its reports, and `had_diff` that it had --diff. */
void life_begin_call(BugStore *store, bool was_reported, bool had_diff);

/* Takes in a crash on the target's present build. The same one may come again and again. Returns
 * the testcase that now stands for this very input if it did not before, else NULL. */
Testcase *life_note_crash(BugStore *store, const Testcase *crash, const Build *build,
                          bool is_of_diff);
/* The same for one on a build that is gone. It only adds what the store lacks. */
Testcase *life_note_past_crash(BugStore *store, const Testcase *crash, const Build *build,
                               bool is_of_diff);

/* Makes `crash` the bug's one minimized testcase, and returns that. */
Testcase *life_note_minimized(Bug *bug, const Testcase *crash, const Build *build);
/* The testcase from which to go on shrinking the bug in this call, or NULL. `can_run` tells whether
 * a target can. */
const Testcase *life_shrinking_start(const Bug *bug, bool (*can_run)(const char *, const void *),
                                     const void *data);
/* Gives `bug` a testcase that was `old`'s, with what has been reported of that. Takes it over. */
void life_inherit(Bug *bug, const Bug *old, Testcase *testcase);

/* Would one more run add to what these have shown? */
bool life_wants_run(const Testcase *testcase, const Build *build, const Retest *retest);
void life_note_retest(BugStore *store, Bug *bug, Testcase *testcase, const Build *build,
                      const Retest *retest, bool is_of_diff);

/* Is it ignored, or on the base too? Then it fails no call. */
bool life_is_excused(const Bug *bug);
/* `is_known` says that another folder has it. */
bool life_is_new(const Bug *bug, bool is_known);
/* BUG_OPEN, BUG_FIXED, BUG_UNSURE or BUG_IGNORED. */
BugState life_state(const Bug *bug);
