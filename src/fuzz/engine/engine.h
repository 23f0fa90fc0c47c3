/* An engine does all that a campaign does to processes. It is a table of operations, so that a test
 * can stand in for it. Only `free` waits. */
#pragma once

#include "fuzz/bugs/artifact.h"
#include "fuzz/engine/clock.h"
#include "program/coverage_map.h"

typedef struct Engine Engine;

typedef enum {
    RERUNS_IDLE,
    RERUNS_BUSY,
    RERUNS_HELD /* they would disturb the fuzzer */
} RerunState;

/* An `instance` is a path without a suffix, such as "campaign/instances/1". */
typedef struct {
    /* Starts to clear up after a killed instance, and to save what that one had not. */
    bool (*recover)(Engine *engine, const char *instance, GError **error);
    /* Starts the fuzzer. Its artifacts appear in the instance's journal. */
    bool (*start)(Engine *engine, const char *instance, bool is_resumed, GError **error);
    /* `is_running` turns false once no process of the recovery or of the fuzzer is left. */
    bool (*poll)(Engine *engine, bool *is_running, GError **error);
    void (*stop)(Engine *engine);

    Heartbeat (*heartbeat)(Engine *engine);
    /* The counts since `start`. */
    const CoverageMap *(*counts)(Engine *engine);
    /* Functions of a target without probes are counted only when asked for. */
    void (*ask_for_counts)(Engine *engine);
    bool (*has_counted)(Engine *engine);
    /* Adds the paths of the targets and of their libraries to a set. */
    void (*list_binaries)(Engine *engine, GHashTable *paths);

    /* Does its rerun need values that only an earlier run's fuzzer had, which may start again? */
    bool (*awaits_fuzzer)(Engine *engine, const Artifact *artifact);
    /* The outcome appears in the instance's journal. */
    bool (*rerun)(Engine *engine, const char *instance, const Artifact *artifact, GError **error);
    bool (*poll_reruns)(Engine *engine, RerunState *state, GError **error);

    /* Waits until nothing of it is left. */
    void (*free)(Engine *engine);
} EngineKind;

struct Engine {
    const EngineKind *kind;
    GPtrArray *fuzzers;  /* as far as they are known */
    size_t fuzzers_seen; /* grows whenever one starts */
    GStrv environment;   /* for the command */
    bool is_steered;     /* the plug-in will choose the fuzzer's turns */
    const char *scratch; /* a folder for this run */
    char *log;           /* of the command's output; NULL before the start */
    const char *missing; /* why functions cannot be counted, and what would help; or NULL */
    bool has_loaded;     /* a fuzzer has said that it is past its corpus */
    int status;          /* the command's, once it has ended */
};

/* The engine that runs a command. Writes nothing into `campaign` until it is started. The command's
 * folder is borrowed. */
Engine *engine_of_command(const FuzzCommand *command, const char *campaign, GError **error);
