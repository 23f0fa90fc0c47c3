/* Tells a project's frames from those of sanitizers, fuzzers and the runtimes of languages. */
#pragma once

#include "crash/frame.h"

bool frame_is_runtime(const Frame *frame);
/* Is it one of the functions through which a sanitizer ends the process after its report? */
bool frame_is_sanitizer_exit(const Frame *frame);
