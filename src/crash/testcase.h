/* A testcase is one input that shows a bug on one target, with what is known of its crash. */
#pragma once

#include "crash/identity.h"

/* Whether the input alone fails again. */
typedef enum {
    REPEAT_PENDING,
    REPEAT_YES,
    REPEAT_NO,
    REPEAT_UNTRIED,   /* another input repeats its report, or no way to run it is known */
    REPEAT_SOMETIMES, /* only in a list of a fleet's bugs */
    N_REPEATS
} Repeat;

/* Ends in NULL. */
extern const char *const repeat_names[N_REPEATS + 1];

/* A text that is not known is "". */
typedef struct {
    char *target;
    char *digest;         /* of the input */
    char *input, *report; /* paths within the folder that keeps them */
    char *command;        /* that repeats it, for a shell */
    Repeat repeat;
    size_t crashes; /* how many it stands for */
    size_t bytes;   /* of the input, where a fleet keeps it */

    /* The crash, on the latest build on which it was seen. */
    char *key;     /* equal for the crashes of one bug */
    char *name;    /* the id that its bug gets in a folder that does not know it */
    char *variant; /* equal for those that come by the same callers */
    char *kind, *family;
    Access access;
    size_t size, direct_leaks;
    Severity severity;
    char *function, *file; /* of the statement to blame */
    size_t line;
    char *caller;
    char *helper; /* the function in which it crashed, if that is not to blame */
    bool is_in_harness;
    char *statement;        /* its text, where the source was at hand */
    size_t statement_count; /* how many lines of its file have that text */

    /* Its life cycle, which only a fleet follows. */
    char *needs;           /* the traits that a build must have to show it, joined by blanks */
    size_t build;          /* the number of the build on which it last crashed */
    char *setup;           /* a digest of the options with which it did */
    char *options;         /* the sanitizers' among them, as Build has them */
    bool is_minimized;     /* it is the smallest input of its bug, and no variant */
    bool is_tried_on_base; /* in the present call */
    bool is_measured;      /* it was run several times there */
    bool is_flaky;         /* on one build it both crashed and ran clean */
    bool is_clean;         /* on a later build that could have shown it */
} Testcase;

Testcase *testcase_new(void);
Testcase *testcase_copy(const Testcase *testcase);
void testcase_free(Testcase *testcase);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Testcase, testcase_free)
GPtrArray *testcases_new(void);

/* For one that is part of another struct. */
void testcase_init(Testcase *testcase);
void testcase_assign(Testcase *testcase, const Testcase *other);
void testcase_clear(Testcase *testcase);

/* A testcase for one crash, which must have a report. It `needs` the sanitizer that reported. */
Testcase *testcase_of_crash(const Crash *crash, BugRule rule);
/* Takes over the key, the kind and the place of another's crash. */
void testcase_relocate(Testcase *testcase, const Testcase *crash);
bool testcase_is_reliable(const Testcase *testcase);
#define MOST_USEFULNESS 7
/* As an example of its bug, from 0 up. */
int testcase_usefulness(const Testcase *testcase);

/* "heap-buffer-overflow (read of 4) in f at a.c:1". Unless `is_short`, the file has its whole path.
 */
char *testcase_title(const Testcase *testcase, bool is_short);
