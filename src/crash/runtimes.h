/* Tells a project's frames from those of sanitizers, fuzzers and the runtimes of languages. */
#pragma once

#include "crash/frame.h"

bool frame_is_runtime(const Frame *frame);
/* Is it of a library for logging or for tests, at work on a check that has failed? */
bool frame_is_reporting(const Frame *frame);
/* Is it one of the functions through which a sanitizer ends the process after its report? */
bool frame_is_sanitizer_exit(const Frame *frame);

/* Is it where glibc aborts for a bad write or a bad free? */
bool frame_tells_of_corruption(const Frame *frame);
