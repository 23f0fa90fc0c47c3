#include "fuzz/fleet/shifts.h"

#include "base/text.h"

#include <string.h>

#define MAGIC_BYTES 4
#define MAX_FORMATS 48
/* A project's text files start in many ways, and few of them are inputs. */
#define MAX_TEXT_FORMATS 12
#define BYTES_TO_TELL_TEXT 512

const size_t shift_bytes[N_SHIFTS] = {1, 2, 3, 4, 6, 8, 12, 16};

FormatSample format_sample_new(void)
{
    return (FormatSample){.offers = g_ptr_array_new(), .starts = string_map_new(NULL)};
}

void format_sample_clear(FormatSample *sample)
{
    g_ptr_array_unref(sample->offers);
    g_hash_table_unref(sample->starts);
}

bool format_sample_is_full(const FormatSample *sample)
{
    return sample->offers->len == MAX_FORMATS;
}

void format_sample_consider(FormatSample *sample, const Offer *offer, const GString *input)
{
    bool is_text = !memchr(input->str, '\0', MIN(input->len, BYTES_TO_TELL_TEXT));
    if (input->len <= MAGIC_BYTES || format_sample_is_full(sample) ||
        (is_text && sample->texts == MAX_TEXT_FORMATS))
        return;

    if (g_hash_table_add(sample->starts, text_digest(input->str, MAGIC_BYTES))) {
        g_ptr_array_add(sample->offers, (Offer *)offer);
        sample->texts += is_text;
    }
}

Offer *offer_shifted(const Offer *offer, size_t bytes)
{
    g_autofree char *origin = g_strdup_printf("%s, behind %zu zeroes", offer->origin, bytes);
    Offer *shifted = offer_new(offer->path, origin, offer->key, SOURCE_SHIFTED);

    shifted->blob = g_strdup(offer->blob);
    shifted->shift = bytes;
    return shifted;
}
