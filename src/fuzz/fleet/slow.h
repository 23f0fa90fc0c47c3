/* A fuzzer ends an input after a limit that is far below the user's timeout, since one hang costs
 * as much as thousands of other inputs. This file sets that limit, and deals with the inputs that
 * exceed it. Each function may raise `limit_s`, and none lowers it. */
#pragma once

#include "fuzz/fleet/checker.h"

/* A target that hangs often gives one a second, and only a few can be run to their end. */
#define MAX_CUT_INPUTS 100

/* The limit for a target on which an ordinary input may take this long. */
double slow_limit_for(double seconds);

/* Sets aside the corpus's inputs that took longer, unless most inputs do. Takes their time off
 * `load_s`. */
bool slow_set_aside(Checker *checker, double *limit_s, double *load_s, GError **error);

/* Keeps an input that was ended early, to be run to its end. `folder` is the target's own. */
bool slow_keep_cut(const char *folder, const GString *input, GError **error);
/* Runs one of those under the user's timeout, and saves it if it fails. If it is still running
 * after `time_s`, it waits on. */
bool slow_finish_cut(Checker *checker, double time_s, double *limit_s, GError **error);
