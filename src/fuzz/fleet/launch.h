/* Makes the command that fuzzes a target, and the scratch folder in which it runs. */
#pragma once

#include "base/scratch.h"
#include "fuzz/fleet/target.h"

#define WORK_FOLDER "work"
#define PART_PREFIX "part"

typedef struct {
    Scratch *scratch;
    Fuzzer *fuzzer; /* not started; its folder shows the files that lie beside the target */

} TargetLaunch;

/* Where its fuzzer keeps its own files. `folder` is the target's own in the fleet. */
char *launch_work_folder(const char *folder, LaunchStyle style);

TargetLaunch *target_launch_new(const Target *target, const char *folder, LaunchStyle style,
                                GError **error);
void target_launch_free(TargetLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TargetLaunch, target_launch_free)
