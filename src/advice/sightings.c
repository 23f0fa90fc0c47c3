#include "advice/sightings.h"

#include "binary/debug_info.h"

#include <string.h>

Sightings *sightings_new(void)
{
    Sightings *sightings = g_new(Sightings, 1);
    *sightings = (Sightings){.list = g_array_new(false, false, sizeof(Sighting)),
                             .strings = g_string_chunk_new(65536)};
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

/* "a.c:f", or "a.c;f" from LLVM 17 on. */
static const char *without_file(const char *name)
{
    size_t length = strcspn(name, ":;(<");
    bool has_file = name[length] && strchr(":;", name[length]) && name[length + 1] != ':' &&
                    memchr(name, '.', length);
    return has_file ? name + length + 1 : name;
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
