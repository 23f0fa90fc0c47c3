/* Starts and watches the keeper, a process between vpfuzz and the fuzzer. The keeper saves the
 * fuzzer's output and findings, stops it cleanly and clears up after it, whether it is asked to or
 * vpfuzz is killed. If the keeper itself is killed, a successor does the rest. */
#pragma once

#include "base/files.h"

/* In the scratch folder: a line for each fuzzer that the keeper has seen; see fuzzer_to_text. */
#define KEEPER_FUZZERS_FILE "fuzzers"

typedef struct {
    const char *campaign, *instance;
    const Scratch *scratch;
    const char *const *command;
    GStrv environment;
    const char *marker; /* a NAME=VALUE of `environment` that no other run has */
} KeeperOptions;

typedef struct {
    GPid pid;      /* 0 once it has ended */
    GPid session;  /* of the command */
    int stop_pipe; /* closing it asks the keeper to stop */
    int output;    /* the command's pipe; we hold it too, so that it outlasts a killed keeper */
    int status;    /* the command's exit status, or 128 and its signal */
    double cpu_s;
} Keeper;

#define KEEPER_NONE ((Keeper){.stop_pipe = -1, .output = -1})

typedef enum {
    KEEPER_RUNNING,
    KEEPER_ENDED,
    KEEPER_KILLED /* returned once, and then KEEPER_ENDED */
} KeeperState;

bool keeper_start(Keeper *keeper, const KeeperOptions *options, GError **error);
/* Starts a successor to the instance's last keeper. It waits for one that is still at work. */
bool keeper_inherit(Keeper *keeper, const KeeperOptions *options, GError **error);
KeeperState keeper_poll(Keeper *keeper);
/* Fails with the error, if any, that made a keeper give up. */
bool keeper_check(const Scratch *scratch, GError **error);
/* Of the command and all that it started. */
double keeper_cpu_s(Keeper *keeper);

/* Makes it stop the command, and does not wait. */
void keeper_ask_to_stop(Keeper *keeper);
/* The same, and returns when nothing is left. */
void keeper_finish(Keeper *keeper);

/* Where an instance's command writes. */
char *keeper_log_path(const char *campaign, const char *instance);
