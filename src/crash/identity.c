#include "crash/identity.h"

char *crash_bug_key(const Crash *crash, BugRule rule)
{
    if (!crash->kind)
        return NULL;

    /* Beyond Green Fuzzing's rule: crashes without any frame are told apart by their kind. */
    bool uses_kind = rule.by_kind || !crash->frames->len;
    GString *key = g_string_new(uses_kind ? crash->kind : "");

    for (size_t i = 0; i < MIN(rule.frames, crash->frames->len); i++)
        g_string_append_printf(key, "\n%s", g_array_index(crash->frames, Frame, i).function);
    return g_string_free(key, false);
}

bool crash_is_identified(const Crash *crash)
{
    for (size_t i = 0; i < MIN(DEFAULT_BUG_FRAMES, crash->frames->len); i++)
        if (!g_array_index(crash->frames, Frame, i).is_named)
            return false;

    return crash->has_stack && crash->frames->len > 0;
}
