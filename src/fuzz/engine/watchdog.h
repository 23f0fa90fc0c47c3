/* Starts and watches the watchdog, a process between vpfuzz and the fuzzer. The watchdog saves the
 * fuzzer's output and artifacts, stops it cleanly and clears up after it, whether it is asked to or
 * vpfuzz is killed. If the watchdog itself is killed, a successor does the rest. */
#pragma once

#include "base/files.h"
#include "base/scratch.h"
#include "fuzz/engine/watchdog_process.h"

typedef struct {
    GPid pid;      /* 0 once it has ended */
    GPid session;  /* of the command */
    int stop_pipe; /* closing it asks the watchdog to stop */
    int output;    /* the command's pipe; we hold it too, so that it outlasts a killed watchdog */
    int status;    /* the command's exit status, or 128 and its signal */
    double cpu_s;
} Watchdog;

#define WATCHDOG_NONE ((Watchdog){.stop_pipe = -1, .output = -1})

typedef enum {
    WATCHDOG_RUNNING,
    WATCHDOG_ENDED,
    WATCHDOG_KILLED /* returned once, and then WATCHDOG_ENDED */
} WatchdogState;

bool watchdog_start(Watchdog *watchdog, const WatchdogOptions *options, GError **error);
/* Starts a successor to the instance's last watchdog. It waits for one that is still at work. */
bool watchdog_inherit(Watchdog *watchdog, const WatchdogOptions *options, GError **error);
WatchdogState watchdog_poll(Watchdog *watchdog);
/* Fails with the error, if any, that made a watchdog give up. */
bool watchdog_check(const Scratch *scratch, GError **error);
/* Of the command and all that it started. */
double watchdog_cpu_s(Watchdog *watchdog);

/* Makes it stop the command, and does not wait. */
void watchdog_ask_to_stop(Watchdog *watchdog);
/* The same, and returns when nothing is left. */
void watchdog_finish(Watchdog *watchdog);
