/* Reads a fuzzer's own count of inputs from its memory, without stopping it. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef struct Counter Counter;
/* Remembers where each program keeps its count, so that its symbols are read only once. */
typedef GHashTable CounterCache;

CounterCache *counter_cache_new(void);
void counter_cache_free(CounterCache *cache);

/* NULL when the process runs another program than the fuzzer's target. */
Counter *counter_new(CounterCache *cache, const Fuzzer *fuzzer, GPid pid);
void counter_free(Counter *counter);
/* 0 when it cannot be read, as in a stripped program. */
guint64 counter_read(const Counter *counter);
