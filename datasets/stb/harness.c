/* One harness for three of stb's decoders, chosen by the input's first bytes. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Failed assertions would end most runs before they reach a memory error. */
#define NDEBUG

/* Large allocations only slow a campaign down. */
#define MAX_ALLOCATION (1 << 22)
#define limited_malloc(size) ((size_t)(size) > MAX_ALLOCATION ? NULL : malloc(size))
#define STBI_MALLOC(size) limited_malloc(size)
#define STBI_REALLOC(old, size) ((size_t)(size) > MAX_ALLOCATION ? NULL : realloc(old, size))
#define STBI_FREE(pointer) free(pointer)
#define STBI_MAX_DIMENSIONS 512

#define STB_IMAGE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include "stb_image.h"
#include "stb_truetype.h"
#include "stb_vorbis.h"

static void decode_image(const uint8_t *data, int size)
{
    int width, height, channels;
    stbi_image_free(stbi_load_from_memory(data, size, &width, &height, &channels, size % 5));
}

static void draw_glyphs(const uint8_t *data)
{
    stbtt_fontinfo font;
    unsigned char pixels[32 * 32];
    if (!stbtt_InitFont(&font, data, 0))
        return;
    float scale = stbtt_ScaleForPixelHeight(&font, 16);
    for (const char *letter = "([/"; *letter; letter++) {
        stbtt_GetCodepointKernAdvance(&font, *letter, '(');
        stbtt_MakeCodepointBitmap(&font, pixels, 32, 32, 32, scale, scale, *letter);
    }
}

static void decode_sound(const uint8_t *data, int size)
{
    static char arena[1 << 19] __attribute__((aligned(16)));
    stb_vorbis_alloc memory = {arena, sizeof arena};
    int error;
    short samples[1024];
    stb_vorbis *sound = stb_vorbis_open_memory(data, size, &error, &memory);
    if (!sound)
        return;
    stb_vorbis_get_samples_short_interleaved(sound, 1, samples, 1024);
    stb_vorbis_close(sound);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 12 || size > 1 << 16)
        return 0;
    if (memcmp(data, "OggS", 4) == 0)
        decode_sound(data, (int)size);
    else if (memcmp(data, "\0\1\0\0", 4) == 0 || memcmp(data, "OTTO", 4) == 0)
        draw_glyphs(data);
    else
        decode_image(data, (int)size);
    return 0;
}
