/* Reads a fuzzer's own count of inputs from its memory, without stopping it. */
#pragma once

#include "fuzzers/fuzzer.h"

typedef struct Counter Counter;
/* Remembers where each program keeps it. */
typedef GHashTable CounterPlaces;

CounterPlaces *counter_places_new(void);
void counter_places_free(CounterPlaces *places);

/* NULL when the process runs another program than the fuzzer's target. */
Counter *counter_new(CounterPlaces *places, const Fuzzer *fuzzer, GPid pid);
void counter_free(Counter *counter);
/* 0 when it cannot be read, as in a stripped program. */
guint64 counter_read(const Counter *counter);
