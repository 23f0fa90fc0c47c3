#include "predict/advice/sightings.h"

#include "fuzz/binary/debug_info.h"

#include <string.h>

#define STRING_CHUNK_BYTES 65536

Sightings *sightings_new(void)
{
    Sightings *sightings = g_new(Sightings, 1);
    *sightings = (Sightings){
        .list = g_array_new(false, false, sizeof(Sighting)),
        .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
    };
    return sightings;
}

void sightings_free(Sightings *sightings)
{
    if (!sightings)
        return;

    g_array_unref(sightings->list);
    g_string_chunk_free(sightings->strings);
    g_free(sightings);
}

/* LLVM writes a static function as "a.c:f", or as "a.c;f" from LLVM 17 on. */
static const char *without_file(const char *name)
{
    size_t length = strcspn(name, ":;(<");
    if (name[length] != ':' && name[length] != ';')
        return name;

    bool is_cpp_scope = name[length + 1] == ':';
    bool has_extension = memchr(name, '.', length) != NULL;
    if (is_cpp_scope || !has_extension)
        return name;
    return &name[length + 1];
}

void sightings_add(Sightings *sightings, Sighting sighting)
{
    sighting.file = g_string_chunk_insert_const(sightings->strings, sighting.file);
    if (sighting.function) {
        g_autofree char *name = symbol_demangle(without_file(sighting.function));
        sighting.function = g_string_chunk_insert_const(sightings->strings, name);
    }

    g_array_append_val(sightings->list, sighting);
}
