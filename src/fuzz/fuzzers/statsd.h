/* A port on this host's loopback address, to which fuzzers send StatsD messages. */
#pragma once

#include "base/error.h"

typedef struct Statsd Statsd;

/* NULL where there is no loopback address. */
Statsd *statsd_new(void);
void statsd_free(Statsd *statsd);

unsigned statsd_port(const Statsd *statsd);
/* The lines of the next message, or NULL when none waits. `sender` is set to a name for its
 * socket. */
GStrv statsd_next(const Statsd *statsd, char **sender);
