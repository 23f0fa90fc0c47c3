/* Follows the lines of a call's focus through each target's stored inputs. `folder` is always the
 * target's own in the fleet. */
#pragma once

#include "fuzz/fleet/checker.h"
#include "fuzz/fleet/state.h"
#include "fuzz/steer/sightings.h"

/* A worker's own, for all targets. */
typedef struct Following Following;

Following *following_new(void);
void following_free(Following *following);

/* Comes first in a call, while no other worker is on the target. What an earlier call has seen of
 * the same focus on a known build is kept, unless a verdict on a change would rest on it. */
bool following_begin(const Checker *checker, bool has_known_build, GError **error);
/* Runs the inputs that have not run under this focus yet. `is_first` marks the call's first time. A
 * target that cannot be traced is no error. */
bool following_catch_up(Following *following, Checker *checker, bool is_first, Bearing *bearing,
                        GError **error);
/* The `stored` of the inputs for a steered turn, among those that take less than `longest_s`. There
 * may be none. */
GPtrArray *following_aim(const Fleet *fleet, const char *folder, double longest_s, GError **error);

Sightings *following_load(const Fleet *fleet, const char *folder);
