/* A harness for one format: ONLY_FONTS, ONLY_SOUND, or one of stb's such as STBI_ONLY_PNG. */
#define LLVMFuzzerTestOneInput any_format
#include "harness.c"
#undef LLVMFuzzerTestOneInput

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 12 || size > 1 << 16)
        return 0;

#if defined ONLY_FONTS
    draw_glyphs(data);
#elif defined ONLY_SOUND
    decode_sound(data, (int)size);
#else
    decode_image(data, (int)size);
#endif
    return 0;
}
