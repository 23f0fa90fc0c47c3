#include "binary/symbolizer.h"

#include "base/text.h"
#include "binary/debug_info.h"

#include <dwarf.h>

#define MAX_NESTING 256

struct Symbolizer {
    GHashTable *modules; /* path -> DebugInfo, or NULL */
    GHashTable *answers; /* "module+address" -> frames */
};

Symbolizer *symbolizer_new(void)
{
    Symbolizer *symbolizer = g_new(Symbolizer, 1);
    *symbolizer = (Symbolizer){.modules = string_map_new((GDestroyNotify)debug_info_free),
                               .answers = string_map_new((GDestroyNotify)g_array_unref)};
    return symbolizer;
}

void symbolizer_free(Symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    g_hash_table_unref(symbolizer->answers);
    g_hash_table_unref(symbolizer->modules);
    g_free(symbolizer);
}

static void source_frame_clear(void *data)
{
    SourceFrame *frame = data;
    g_free(frame->function);
    g_free(frame->place);
}

/* Adds the inlined calls below `parent` that hold the address, outermost first. */
static bool find_inlined(Dwarf_Die *parent, Dwarf_Addr address, size_t depth, GArray *calls)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return false;

    do {
        if (dwarf_haspc(&child, address) > 0) {
            if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
                g_array_append_val(calls, child);
            find_inlined(&child, address, depth + 1, calls);
            return true;
        }
        if (dwarf_tag(&child) == DW_TAG_namespace &&
            find_inlined(&child, address, depth + 1, calls))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

/* Takes over `file`. */
static char *place_text(char *file, unsigned line)
{
    g_autofree char *owned = file;
    return file ? g_strdup_printf("%s:%u", file, line) : NULL;
}

static char *place_of_address(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;

    dwarf_lineno(row, &line);
    return file ? place_text(debug_unit_path(unit, file), (unsigned)line) : NULL;
}

/* Adds the inlined frames, and returns the place in the function that holds them. clang writes no
 * table of the units' addresses, so each unit is asked. */
static char *add_inlined_frames(DebugInfo *info, Dwarf_Addr address, GArray *frames)
{
    Dwarf_Addr bias = 0;
    g_autoptr(GArray) units = debug_info_units(info, &bias);
    Dwarf_Die *unit = NULL;
    for (guint i = 0; !unit && i < units->len; i++)
        if (dwarf_haspc(&g_array_index(units, Dwarf_Die, i), address - bias) > 0)
            unit = &g_array_index(units, Dwarf_Die, i);
    if (!unit)
        return NULL;

    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Dwarf_Die));
    find_inlined(unit, address - bias, 0, calls);

    char *place = place_of_address(unit, address - bias);
    for (guint i = calls->len; i-- > 0;) {
        Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);
        SourceFrame frame = {.function = debug_die_name(call), .place = place};
        g_array_append_val(frames, frame);
        place = place_text(debug_die_file(call, DW_AT_call_file),
                           debug_die_number(call, DW_AT_call_line));
    }
    return place;
}

static char *symbol_at(DebugInfo *info, Dwarf_Addr address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(info->module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? symbol_demangle(name) : NULL;
}

const GArray *symbolizer_frames(Symbolizer *symbolizer, const char *module, guint64 address,
                                bool with_lines)
{
    g_autofree char *question = g_strdup_printf("%s+%" G_GUINT64_FORMAT, module, address);
    GArray *frames = g_hash_table_lookup(symbolizer->answers, question);
    if (frames)
        return frames;

    if (!g_hash_table_contains(symbolizer->modules, module))
        g_hash_table_insert(symbolizer->modules, g_strdup(module), debug_info_open(module));
    DebugInfo *info = g_hash_table_lookup(symbolizer->modules, module);

    frames = g_array_new(false, false, sizeof(SourceFrame));
    g_array_set_clear_func(frames, source_frame_clear);
    SourceFrame outermost = {.function = info ? symbol_at(info, address) : NULL};
    if (info && with_lines)
        outermost.place = add_inlined_frames(info, address, frames);
    g_array_append_val(frames, outermost);

    g_hash_table_insert(symbolizer->answers, g_steal_pointer(&question), frames);
    return frames;
}
