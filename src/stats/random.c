#include "stats/random.h"

gsl_rng *random_new(guint64 seed, guint64 stream)
{
    /* SplitMix64's finalizer, so that neighbouring seeds give unrelated streams. */
    guint64 mixed = seed * 0x9e3779b97f4a7c15 + (stream + 1) * 0xd1b54a32d192ed03;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, (guint32)(mixed ^ mixed >> 31));
    return random;
}

void random_choose(gsl_rng *random, guint32 *items, size_t count, size_t chosen)
{
    for (size_t i = 0; i < chosen; i++) {
        size_t other = i + random_below(random, count - i);
        guint32 item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}
