/* Seeded random numbers. Each piece of work has a stream of its own, so that the result does not
 * depend on which thread runs it. */
#pragma once

#include <glib.h>
#include <gsl/gsl_rng.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

gsl_rng *random_new(guint64 seed, guint64 stream);

/* Multiplies and shifts, where gsl_rng_uniform_int divides. The bias is at most bound / 2^32. */
static inline guint32 random_below(gsl_rng *random, guint32 bound)
{
    return (guint32)(((guint64)gsl_rng_get(random) * bound) >> 32);
}

/* Moves a random choice of `chosen` items to the front. */
void random_choose(gsl_rng *random, guint32 *items, size_t count, size_t chosen);
