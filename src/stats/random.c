#include "stats/random.h"

/* Large odd numbers, which spread small seeds and streams over all 64 bits. */
#define SEED_MULTIPLIER 0x9e3779b97f4a7c15
#define STREAM_MULTIPLIER 0xd1b54a32d192ed03

static guint64 splitmix64_finalize(guint64 bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

gsl_rng *random_new(guint64 seed, guint64 stream)
{
    /* Mixed, so that neighbouring seeds give unrelated streams. */
    guint64 mixed = splitmix64_finalize(seed * SEED_MULTIPLIER + (stream + 1) * STREAM_MULTIPLIER);

    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, (guint32)mixed);
    return random;
}

/* The first `chosen` steps of a Fisher-Yates shuffle. */
void random_choose(gsl_rng *random, guint32 *items, size_t count, size_t chosen)
{
    for (size_t i = 0; i < chosen; i++) {
        size_t other = i + random_below(random, count - i);

        guint32 item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}
