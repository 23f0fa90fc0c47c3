#include "fuzz/exec/line_table.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/exec/inlined_ends.h"
#include "fuzz/exec/naming.h"
#include "program/paths.h"

#include <dwarf.h>

#define MAX_NESTING 256

typedef struct {
    Dwarf_Die die;
    GArray *files;  /* guint32: the table's number for each of the unit's */
    GArray *ranges; /* of the code that the linker has kept, by address */
} Unit;

typedef struct {
    LineTable *table;
    GHashTable *numbers; /* of the table's files */
    GHashTable *by_name; /* the address of a name in the present unit -> its number, plus 1 */
    Dwarf_Addr bias;
} LineReader;

static void unit_clear(void *data)
{
    Unit *unit = data;
    g_array_unref(unit->files);
    g_array_unref(unit->ranges);
}

static guint32 file_number(const LineReader *reader, Unit *unit, const char *name)
{
    guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->by_name, name));
    if (known)
        return known - 1;

    g_autofree char *whole = debug_unit_path(&unit->die, name ? name : "");
    g_autofree char *path = path_normalize(whole);
    guint32 number = string_number(reader->numbers, path);
    if (number == reader->table->files->len)
        strings_add(reader->table->files, path);

    g_hash_table_insert(reader->by_name, (char *)name, GUINT_TO_POINTER(number + 1));
    return number;
}

static Unit open_unit(const LineReader *reader, Dwarf_Die die)
{
    Unit unit = {.die = die,
                 .files = g_array_new(false, false, sizeof(guint32)),
                 .ranges = debug_unit_ranges(&die)};

    Dwarf_Files *files;
    size_t count = 0;
    dwarf_getsrcfiles(&unit.die, &files, &count);
    for (size_t i = 0; i < count; i++) {
        guint32 number = file_number(reader, &unit, dwarf_filesrc(files, i, NULL, NULL));
        g_array_append_val(unit.files, number);
    }

    return unit;
}

static Dwarf_Addr row_address(Dwarf_Lines *lines, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
    return address;
}

static bool ends_sequence(Dwarf_Lines *lines, size_t index)
{
    bool is_end = false;
    dwarf_lineendsequence(dwarf_onesrcline(lines, index), &is_end);
    return is_end;
}

/* The rows of a function that the linker dropped count from address 0, and in a small library can
 * reach into real code. A breakpoint there would split an instruction. */
static Dwarf_Addr end_of_dropped_code(const Unit *unit, Dwarf_Lines *lines, size_t count)
{
    Dwarf_Addr end = 0;

    for (size_t i = 0; i < count && !debug_address_is_kept(row_address(lines, 0)); i++) {
        Dwarf_Addr address = row_address(lines, i);
        const AddressRange *range = debug_range_at(unit->ranges, address - 1);
        if (ends_sequence(lines, i) && debug_address_is_kept(address) &&
            (!range || range->end != address))
            end = address;
    }
    return end;
}

/* Of several rows at one address, only the last has any code. In assembly, a prefix such as "lock"
 * can have a row of its own, and the next row then lies within the instruction. */
static void add_rows(const LineReader *reader, Unit *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(&unit->die, &lines, &count) != 0)
        return;

    bool is_assembly = dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler;
    Dwarf_Addr lowest = end_of_dropped_code(unit, lines, count);
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *entry = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = row_address(lines, i);
        int line = 0;

        dwarf_lineno(entry, &line);
        if (line <= 0 || address < lowest || address == row_address(lines, i + 1) ||
            ends_sequence(lines, i) || !debug_range_at(unit->ranges, address))
            continue;

        if (is_assembly && i > 0 && address == row_address(lines, i - 1) + 1)
            continue;

        LineRow row = {.address = address + reader->bias,
                       .file = file_number(reader, unit, dwarf_linesrc(entry, NULL, NULL)),
                       .line = line};
        g_array_append_val(reader->table->rows, row);
    }
}

static void add_call(const LineReader *reader, const Unit *unit, Dwarf_Die *call)
{
    unsigned file = debug_die_number(call, DW_AT_call_file);
    unsigned line = debug_die_number(call, DW_AT_call_line);
    if (!line || file >= unit->files->len)
        return;

    Dwarf_Addr base, start, end;
    ptrdiff_t cursor = 0;
    while ((cursor = dwarf_ranges(call, cursor, &base, &start, &end)) > 0) {
        LineRow row = {.address = start + reader->bias,
                       .call_end = end + reader->bias,
                       .file = g_array_index(unit->files, guint32, file),
                       .line = line};
        if (start < end && debug_range_at(unit->ranges, start))
            g_array_append_val(reader->table->rows, row);
    }
}

static bool is_dropped(const Unit *unit, Dwarf_Die *function)
{
    Dwarf_Addr base, start, end;
    return dwarf_ranges(function, 0, &base, &start, &end) > 0 &&
           !debug_range_at(unit->ranges, start);
}

static void add_calls_below(const LineReader *reader, const Unit *unit, Dwarf_Die *parent,
                            size_t depth)
{
    Dwarf_Die child;
    if (depth > MAX_NESTING || dwarf_child(parent, &child) != 0)
        return;

    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine)
            add_call(reader, unit, &child);
        if (tag != DW_TAG_subprogram || !is_dropped(unit, &child))
            add_calls_below(reader, unit, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static bool names_any(const Unit *unit, const bool *matters)
{
    for (guint i = 0; i < unit->files->len; i++)
        if (matters[g_array_index(unit->files, guint32, i)])
            return true;
    return false;
}

LineTable *line_table_read(DebugInfo *info, const Sites *sites, FileChooser choose, void *data)
{
    LineTable *table = g_new(LineTable, 1);
    *table =
        (LineTable){.files = strings_new(), .rows = g_array_new(false, false, sizeof(LineRow))};

    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    LineReader reader = {.table = table, .numbers = numbers, .by_name = by_name};
    g_autoptr(GArray) dies = debug_info_units(info, &reader.bias);
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(Unit));
    g_array_set_clear_func(units, unit_clear);

    for (guint i = 0; i < dies->len; i++) {
        const char *name = dwarf_diename(&g_array_index(dies, Dwarf_Die, i));
        if (name && naming_unit_is_foreign(name))
            continue;

        g_hash_table_remove_all(by_name);
        Unit unit = open_unit(&reader, g_array_index(dies, Dwarf_Die, i));
        add_rows(&reader, &unit);
        g_array_append_val(units, unit);
    }

    g_autofree bool *matters = choose(table->files, data);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = &g_array_index(units, Unit, i);
        if (names_any(unit, matters))
            add_calls_below(&reader, unit, &unit->die, 0);
    }

    addresses_sort(table->rows);
    inlined_ends_add(table->rows, info, sites, matters);
    addresses_sort(table->rows);
    return table;
}

void line_table_free(LineTable *table)
{
    if (!table)
        return;

    g_ptr_array_unref(table->files);
    g_array_unref(table->rows);
    g_free(table);
}
