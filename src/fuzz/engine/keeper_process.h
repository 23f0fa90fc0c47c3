/* The code that runs inside a keeper's process; see keeper.h. */
#pragma once

#include "fuzz/engine/keeper.h"

/* Runs the command until it ends or `stop_pipe` closes. It writes into a pipe, whose ends are
 * `command_output` and `output`. */
bool keeper_process_run(const KeeperOptions *options, int output, int command_output, int stop_pipe,
                        int *status, GError **error);
/* Stops what a killed keeper left, and saves its findings. `output` is -1 and `session` 0 when they
 * are not known. */
bool keeper_process_inherit(const KeeperOptions *options, int output, GPid session, GError **error);
