/* Which random stream each piece of training draws from. No two pieces share one, so a seed gives
 * the same model however the work is spread over threads. */
#pragma once

#include <glib.h>

#define STREAM_FOLD_ASSIGNMENT ((guint64)1 << 62)
#define STREAM_RANDOM_BASELINE (STREAM_FOLD_ASSIGNMENT + 1)
#define STREAM_SHUFFLED_LABELS (G_MAXUINT64 - 1)

/* Samples are numbered. The members of the final model take the numbers from 0, and each fold has
 * a range of its own above those. */
static inline guint64 sample_number_in_fold(size_t fold, size_t member)
{
    return (fold + 1) * ((guint64)1 << 32) + member;
}

static inline guint64 stream_for_drawing(guint64 sample_number)
{
    return 2 * sample_number;
}

static inline guint64 stream_for_fitting(guint64 sample_number)
{
    return 2 * sample_number + 1;
}
