#include "predict/source/unit.h"

Unit *unit_new(const char *file, GPtrArray *flags)
{
    Unit *unit = g_new(Unit, 1);
    *unit = (Unit){.file = g_strdup(file), .flags = flags};
    return unit;
}

void unit_free(Unit *unit)
{
    if (!unit)
        return;

    g_free(unit->file);
    g_ptr_array_unref(unit->flags);
    g_strfreev(unit->inputs);
    g_free(unit->failure);
    g_free(unit);
}
