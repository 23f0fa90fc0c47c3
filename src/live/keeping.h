/* What runs inside a keeper's process. */
#pragma once

#include "live/keeper.h"

/* Runs the command, which writes to `command_output` what is read from `output`, until it ends or
 * `leash` closes. */
bool keeping_run(const KeeperOptions *options, int output, int command_output, int leash,
                 int *status, GError **error);
/* Stops what a killed keeper left, and saves its findings. `output` is -1 and `session` 0 when they
 * are not known. */
bool keeping_inherit(const KeeperOptions *options, int output, GPid session, GError **error);
