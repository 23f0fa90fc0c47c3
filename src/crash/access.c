#include "crash/access.h"

#include <glib.h>
#include <string.h>

/* Linux maps nothing below this. */
#define NULL_REGION_BYTES 0x10000

const char *const access_names[N_ACCESSES + 1] = {
    [ACCESS_UNKNOWN] = "", [ACCESS_READ] = "read", [ACCESS_WRITE] = "write"};

Access access_of_line(const char *line, size_t *size)
{
    static const struct {
        const char *text;
        Access access;
    } phrases[] = {
        {"READ of size ", ACCESS_READ},           {"WRITE of size ", ACCESS_WRITE},
        {"Read of size ", ACCESS_READ},           {"Write of size ", ACCESS_WRITE},
        {"caused by a READ ", ACCESS_READ},       {"caused by a WRITE ", ACCESS_WRITE},
        {"runtime error: load of ", ACCESS_READ}, {"runtime error: store to ", ACCESS_WRITE},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        const char *at = strstr(line, phrases[i].text);
        if (at) {
            *size = MIN(g_ascii_strtoull(at + strlen(phrases[i].text), NULL, 10), G_MAXUINT32);
            return phrases[i].access;
        }
    }
    return ACCESS_UNKNOWN;
}

/* For an address that no memory can have, the report gives none. */
bool access_is_at_null(const char *line)
{
    static const char opening[] = "SEGV on unknown address 0x";
    const char *at = strstr(line, opening);
    return at && g_ascii_strtoull(at + strlen(opening), NULL, 16) < NULL_REGION_BYTES;
}
