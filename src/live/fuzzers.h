/* Tells AFL++ and libFuzzer by their command lines, wherever below a wrapper they run. */
#pragma once

#include "base/error.h"

typedef enum {
    FUZZER_AFL,
    FUZZER_LIBFUZZER
} FuzzerKind;

typedef struct {
    FuzzerKind kind;
    GPid pid;     /* 0 when it is known only from a command */
    char *folder; /* where it runs */
    GStrv target; /* the target's command; its first word is absolute */
    char *output; /* AFL++: the instance's folder. libFuzzer: what the paths of its crashes start
                     with. */
    char *corpus; /* libFuzzer's first corpus folder, or NULL */
} Fuzzer;

/* A list of Fuzzer, with the one that this command will start, if it can be told. */
GPtrArray *fuzzers_of_command(const char *const *command);
/* Adds those that run below a process. One that is listed already only gets its new id. */
void fuzzers_find_running(GPtrArray *fuzzers, GPid ancestor);
/* The inputs that it saved as crashes. */
GPtrArray *fuzzer_crashes(const Fuzzer *fuzzer);
/* The files named id:... in the folders of an AFL++ instance whose names match `glob`. */
GPtrArray *afl_inputs(const char *instance, const char *glob);
