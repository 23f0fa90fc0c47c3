/* Follows a log of fuzzers' output, for the inputs that it announces. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef struct Listener Listener;

Listener *listener_new(const char *path, gint64 offset);
void listener_free(Listener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listener, listener_free)

/* The kind of fuzzer that made the next announcement; NULL when the log has no more for now. */
const FuzzerKind *listener_next(Listener *listener, Announcement *announcement);
/* The last lines that were read; after an announcement, those that led up to it. */
const GPtrArray *listener_lines(const Listener *listener);
