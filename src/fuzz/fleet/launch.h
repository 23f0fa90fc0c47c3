/* Makes the command that fuzzes a target, and the scratch folder in which it runs. */
#pragma once

#include "base/scratch.h"
#include "fuzz/fleet/target.h"

typedef struct {
    Scratch *scratch;
    Fuzzer *fuzzer;   /* not started; its folder shows the files that lie beside the target */
    double timeout_s; /* for one input */
} TargetLaunch;

/* `folder` is the target's own in the fleet. `slot` tells this instance from others on it. */
TargetLaunch *target_launch_new(const Target *target, const char *folder, size_t slot,
                                GError **error);
void target_launch_free(TargetLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TargetLaunch, target_launch_free)
