/* Runs stored inputs on a target's present build. What fails goes into the target's campaign, and
 * so counts like what fuzzing finds. */
#pragma once

#include "fuzz/binary/symbolizer.h"
#include "fuzz/bugs/artifact.h"
#include "fuzz/exec/rerun.h"
#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/launch.h"

typedef struct {
    const Fleet *fleet;
    const Target *target;
    char *folder;   /* of its campaign */
    char *instance; /* a path without a suffix, which no other process writes to */
    TargetLaunch *launch;
    Invocation *invocation;
    char *command, *portable_command; /* the same, for a person */
    char *inputs;                     /* a scratch folder */
    size_t max_len;                   /* 0 for none */
    Symbolizer *symbolizer;
} Checker;

/* `seat` is the calling worker's. */
Checker *checker_new(const Fleet *fleet, const Target *target, size_t seat, GError **error);
void checker_free(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_free)

/* The report is symbolized. An interrupt cuts the run short, and is left to be taken. */
Rerun checker_run(Checker *checker, const GString *const *inputs, size_t count);
/* The same with other options than the usual ones, which are the user's timeout and no deadline. */
RerunOptions checker_options(const Checker *checker);
Rerun checker_run_with(Checker *checker, const GString *const *inputs, size_t count,
                       const RerunOptions *options);
/* Does it run clean with these options of the sanitizers, as a Build has them? */
bool checker_is_clean_with(Checker *checker, const GString *input, const char *options);
/* The class of a run that crashed, hung or ran out of memory; else N_ARTIFACT_CLASSES. */
ArtifactClass checker_class_of(const Rerun *rerun);
/* Does nothing for a run that has no class. */
bool checker_save(Checker *checker, const GString *input, const Rerun *rerun, Repeat repeat,
                  GError **error);

/* Fails with the cause unless the target comes as far as its input. `crashes_at_once` is set if it
 * crashes on the input with which its fuzzer begins, and else `first_input_s` is what that took. */
bool checker_try_start(Checker *checker, bool *crashes_at_once, double *first_input_s,
                       GError **error);
