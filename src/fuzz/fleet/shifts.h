/* Many harnesses take their options from an input's first bytes, so that no file of the format gets
 * past its header, and no fuzzer is likely to move a whole file along. This file picks the seeds
 * that are tried behind a few zeroes. */
#pragma once

#include "fuzz/fleet/offers.h"

#define N_SHIFTS 8

extern const size_t shift_bytes[N_SHIFTS];

/* One seed of each format, as its first bytes tell. */
typedef struct {
    GPtrArray *offers; /* borrowed */
    GHashTable *starts;
    size_t texts;
} FormatSample;

FormatSample format_sample_new(void);
void format_sample_clear(FormatSample *sample);
bool format_sample_is_full(const FormatSample *sample);
void format_sample_consider(FormatSample *sample, const Offer *offer, const GString *input);

/* The same seed behind that many zeroes. */
Offer *offer_shifted(const Offer *offer, size_t bytes);
