/* Decides a run's exit status, as a pure function of what it found and what it is known to have
 * done. Status 0 must be earned: silence is no success. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FOUND_STATUS 3

/* The words of --fail-on, in the order of their bits. */
#define FAIL_ON_WORDS "crash new timeout oom unreached"

typedef enum {
    FAIL_ON_CRASH = 1,
    FAIL_ON_NEW = 2,
    FAIL_ON_TIMEOUT = 4,
    FAIL_ON_OOM = 8,
    FAIL_ON_UNREACHED = 16
} FailOn;

typedef struct {
    size_t crashes, timeouts, ooms;
    size_t new_bugs;
    size_t unreached_lines; /* that a change has, and a target too */
} Found;

/* What a call of a fleet has done. */
typedef struct {
    bool has_lost_worker;
    size_t failed_targets;
    size_t unchecked_targets; /* whose stored inputs have not all run on their build */
    size_t fuzzed_targets;    /* one that a bug blocks counts */
    size_t pending_crashes;   /* whose bug is not known yet */
    bool lacks_lines;         /* of some target, where the verdict rests on them */
} Evidence;

/* Why a call cannot pass, the gravest first. */
typedef enum {
    LACK_NONE,
    LACK_WORKER,
    LACK_TARGET,
    LACK_CHECK,
    LACK_FUZZING,
    LACK_RERUN,
    LACK_LINES
} Lack;

/* Those of these FailOn bits that have cause. */
unsigned verdict_failures(Found found, unsigned fail_on);
Lack verdict_lack(Evidence evidence);
/* FOUND_STATUS even if something else failed too; else 1 for a lack of evidence, or 0. */
int verdict_status(Found found, Lack lack, unsigned fail_on);
