/* Finds the functions that a target's whole corpus reaches, before its first turn on a build. That
 * turn would else pay for it, and might be too short. */
#pragma once

#include "fuzz/fleet/checker.h"

/* The turns take up the result. A target that cannot be traced is no error. */
bool stored_reach_trace(const Checker *checker, GError **error);
