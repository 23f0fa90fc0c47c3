/* Decides what may be stored of a fuzzer's environment. Any variable can hold a password, so only
 * those of a fixed list are stored. Of the others, only the names are. */
#pragma once

#include "base/strings.h"

/* Set for a fleet's fuzzers, which run in a scratch folder: the folder that this one mirrors. */
#define ENV_TARGETS_FOLDER "VPFUZZ_TARGETS_FOLDER"
/* Set for a fleet's fuzzer that ends inputs early: the seconds that the user allows one. */
#define ENV_TIMEOUT "VPFUZZ_TIMEOUT"
/* Set in a stored environment that lacks some values: their names, joined by blanks. */
#define ENV_WITHHELD "VPFUZZ_WITHHELD"

/* The settings that may be stored, and that a target reads when it runs alone. */
GStrv environment_for_target(GStrv environment);
/* The names of the other variables that a target may depend on, since they differ from `ours`.
 * They are sorted and joined by blanks. */
char *environment_withheld(GStrv environment, GStrv ours);
/* What may be stored of the environment of the fuzzer that `words` start, with ENV_WITHHELD. Values
 * that the words set are cut out of them too. */
GStrv environment_to_store(GStrv environment, GStrv ours, GStrv words);

/* Where a filter stands in a fuzzer's output, which comes in pieces. It starts zeroed. */
typedef struct {
    size_t matched;
} OutputFilter;

/* Cuts out the value of AFL_TARGET_ENV, which AFL++ prints. Returns the length that is left. */
size_t environment_filter_output(OutputFilter *filter, char *text, size_t length);

/* Takes over `environment`, and returns it with each NAME=VALUE of `settings` set. */
GStrv environment_with(GStrv environment, GStrv settings);
