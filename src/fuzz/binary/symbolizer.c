#include "fuzz/binary/symbolizer.h"

#include "base/text.h"
#include "fuzz/binary/debug_info.h"

#include <dwarf.h>

#define MAX_NESTING 256

struct Symbolizer {
    GHashTable *modules;      /* path -> DebugInfo, or NULL */
    GHashTable *known_frames; /* "module+address" -> frames */
};

Symbolizer *symbolizer_new(void)
{
    Symbolizer *symbolizer = g_new(Symbolizer, 1);
    *symbolizer = (Symbolizer){.modules = string_map_new((GDestroyNotify)debug_info_free),
                               .known_frames = string_map_new((GDestroyNotify)g_array_unref)};
    return symbolizer;
}

void symbolizer_free(Symbolizer *symbolizer)
{
    if (!symbolizer)
        return;

    g_hash_table_unref(symbolizer->known_frames);
    g_hash_table_unref(symbolizer->modules);
    g_free(symbolizer);
}

static void source_frame_clear(void *data)
{
    SourceFrame *frame = data;
    g_free(frame->function);
    g_free(frame->place);
}

/* Adds the function and the inlined calls below `parent` that hold the address, outermost first. */
static bool find_inlined(Dwarf_Die *parent, Dwarf_Addr address, size_t depth, GArray *calls)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return false;

    do {
        if (dwarf_haspc(&child, address) > 0) {
            if (dwarf_tag(&child) == DW_TAG_inlined_subroutine ||
                dwarf_tag(&child) == DW_TAG_subprogram)
                g_array_append_val(calls, child);
            find_inlined(&child, address, depth + 1, calls);
            return true;
        }

        /* A namespace has no addresses of its own. */
        if (dwarf_tag(&child) == DW_TAG_namespace &&
            find_inlined(&child, address, depth + 1, calls))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

/* Takes over `file`. */
static char *place_text(char *file, unsigned line)
{
    if (!file)
        return NULL;

    char *text = g_strdup_printf("%s:%u", file, line);
    g_free(file);
    return text;
}

static char *place_of_address(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    if (!file)
        return NULL;

    int line = 0;
    dwarf_lineno(row, &line);
    return place_text(debug_unit_path(unit, file), (unsigned)line);
}

/* clang writes no table of the units' addresses (.debug_aranges), so each unit is asked. */
static Dwarf_Die *find_unit(GArray *units, Dwarf_Addr address)
{
    for (guint i = 0; i < units->len; i++) {
        Dwarf_Die *unit = &g_array_index(units, Dwarf_Die, i);
        if (dwarf_haspc(unit, address) > 0)
            return unit;
    }
    return NULL;
}

static unsigned declared_line(Dwarf_Die *function)
{
    int line = 0;
    dwarf_decl_line(function, &line);
    return (unsigned)line;
}

/* Adds the inlined frames, and completes that of the function which holds them. With line tables
 * alone, only its `start` tells where that begins. */
static void add_inlined_frames(DebugInfo *info, Dwarf_Addr address, Dwarf_Addr start,
                               GArray *frames, SourceFrame *outermost)
{
    Dwarf_Addr bias = 0;
    g_autoptr(GArray) units = debug_info_units(info, &bias);
    Dwarf_Die *unit = find_unit(units, address - bias);
    if (!unit)
        return;

    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Dwarf_Die));
    find_inlined(unit, address - bias, 0, calls);

    outermost->place = place_of_address(unit, address - bias);
    for (guint i = calls->len; i > 0; i--) {
        Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i - 1);
        if (dwarf_tag(call) == DW_TAG_subprogram) {
            outermost->first_line = declared_line(call);
            break;
        }

        SourceFrame frame = {.function = debug_die_name(call),
                             .place = outermost->place,
                             .first_line = declared_line(call)};
        g_array_append_val(frames, frame);
        outermost->place = place_text(debug_die_file(call, DW_AT_call_file),
                                      debug_die_number(call, DW_AT_call_line));
    }

    int line = 0;
    if (!outermost->first_line && dwarf_lineno(dwarf_getsrc_die(unit, start - bias), &line) == 0)
        outermost->first_line = (unsigned)line;
}

static char *symbol_at(DebugInfo *info, Dwarf_Addr address, Dwarf_Addr *start)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(info->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;

    *start = address - offset;
    return symbol_demangle(name);
}

/* NULL when the file is no ELF; that is remembered too. */
static DebugInfo *module_info(Symbolizer *symbolizer, const char *module)
{
    if (!g_hash_table_contains(symbolizer->modules, module))
        g_hash_table_insert(symbolizer->modules, g_strdup(module), debug_info_open(module));
    return g_hash_table_lookup(symbolizer->modules, module);
}

const GArray *symbolizer_frames(Symbolizer *symbolizer, const char *module, guint64 address,
                                bool with_lines)
{
    g_autofree char *key =
        g_strdup_printf("%s+%" G_GUINT64_FORMAT " %d", module, address, with_lines);
    GArray *frames = g_hash_table_lookup(symbolizer->known_frames, key);
    if (frames)
        return frames;

    frames = g_array_new(false, false, sizeof(SourceFrame));
    g_array_set_clear_func(frames, source_frame_clear);

    DebugInfo *info = module_info(symbolizer, module);
    SourceFrame outermost = {0};
    Dwarf_Addr start = 0;
    if (info)
        outermost.function = symbol_at(info, address, &start);
    if (info && with_lines)
        add_inlined_frames(info, address, start, frames, &outermost);
    g_array_append_val(frames, outermost);

    g_hash_table_insert(symbolizer->known_frames, g_steal_pointer(&key), frames);
    return frames;
}
