#include "fuzz/binary/debug_info.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/binary/elf_file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* An older build's debug file would put breakpoints into the middle of instructions. A link has the
 * checksum of the whole file, which changes when that is compressed, but its build id does not. */
static bool is_of_module(Dwfl_Module *module, const char *path, GElf_Word checksum)
{
    const unsigned char *id;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &id, &address);
    if (length > 0 && elf_file_has_bytes(path, ".note.gnu.build-id", id, length))
        return true;

    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && crc32_z(0, (Bytef *)g_mapped_file_get_contents(file),
                           g_mapped_file_get_length(file)) == checksum;
}

/* elfutils' standard search would also ask debug servers over the network. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    int file = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (file >= 0 || !path || !link)
        return file;

    g_autofree char *folder = g_path_get_dirname(path);
    const char *const places[] = {".", ".debug"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *beside = g_build_filename(folder, places[i], link, NULL);
        if (g_file_test(beside, G_FILE_TEST_IS_REGULAR) && is_of_module(module, beside, checksum)) {
            *found = strdup(beside);
            return open(beside, O_RDONLY | O_CLOEXEC);
        }
    }
    return -1;
}

DebugInfo *debug_info_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;

    g_autoptr(DebugInfo) info = g_new0(DebugInfo, 1);
    info->session = dwfl_begin(&callbacks);
    info->module = dwfl_report_elf(info->session, path, path, -1, 0, true);
    dwfl_report_end(info->session, NULL, NULL);
    if (!info->module)
        return NULL;
    return g_steal_pointer(&info);
}

void debug_info_free(DebugInfo *info)
{
    if (!info)
        return;

    dwfl_end(info->session);
    g_free(info);
}

GArray *debug_info_units(DebugInfo *info, Dwarf_Addr *bias)
{
    GArray *units = g_array_new(false, false, sizeof(Dwarf_Die));
    Dwarf *dwarf = dwfl_module_getdwarf(info->module, bias);
    if (!dwarf)
        return units;

    Dwarf_CU *cursor = NULL;
    Dwarf_Die unit, split;
    uint8_t type;
    while (dwarf_get_units(dwarf, cursor, &cursor, NULL, &type, &unit, &split) == 0) {
        /* With -gsplit-dwarf the binary has only a skeleton, and the unit is in a .dwo file. */
        if (type == DW_UT_skeleton && split.addr)
            g_array_append_val(units, split);
        else if (type == DW_UT_compile || type == DW_UT_skeleton)
            g_array_append_val(units, unit);
    }
    return units;
}

/* Of a split unit, elfutils reads only the skeleton's ranges rightly. */
/* libdw does not hand out the sums, but has unpacked their section. */
bool debug_info_has_checksum(DebugInfo *info, GBytes *sum)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(info->module, &bias);
    Elf_Data *tables =
        dwarf ? elf_getdata(elf_find_section(dwarf_getelf(dwarf), ".debug_line"), NULL) : NULL;

    return tables && memmem(tables->d_buf, tables->d_size, g_bytes_get_data(sum, NULL),
                            g_bytes_get_size(sum));
}

GArray *debug_unit_ranges(Dwarf_Die *unit)
{
    GArray *ranges = g_array_new(false, false, sizeof(AddressRange));
    Dwarf_Die skeleton = {0};
    uint8_t type = 0;
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &skeleton, NULL, NULL, NULL);
    if (type == DW_UT_split_compile && skeleton.addr)
        unit = &skeleton;

    Dwarf_Addr base;
    AddressRange range;
    ptrdiff_t cursor = 0;
    while ((cursor = dwarf_ranges(unit, cursor, &base, &range.start, &range.end)) > 0)
        if (debug_address_is_kept(range.start) && range.start < range.end)
            g_array_append_val(ranges, range);

    addresses_sort(ranges);
    return ranges;
}

const AddressRange *debug_range_at(const GArray *ranges, Dwarf_Addr address)
{
    size_t after = addresses_find(ranges, address + 1);
    const AddressRange *range = after ? &g_array_index(ranges, AddressRange, after - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

static const char *attribute_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

char *debug_unit_path(Dwarf_Die *unit, const char *file)
{
    const char *folder = attribute_text(unit, DW_AT_comp_dir);
    if (g_path_is_absolute(file) || !folder || !g_path_is_absolute(folder))
        return g_strdup(file);
    return g_build_filename(folder, file, NULL);
}

char *debug_die_file(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0)
        return NULL;

    /* After link-time optimization the attribute can be another unit's. */
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    if (dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;

    const char *file = dwarf_filesrc(files, number, NULL, NULL);
    return file ? debug_unit_path(&unit, file) : NULL;
}

unsigned debug_die_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return (unsigned)number;
}

char *debug_die_name(Dwarf_Die *die)
{
    const char *symbol = attribute_text(die, DW_AT_linkage_name);
    if (!symbol)
        symbol = attribute_text(die, DW_AT_MIPS_linkage_name);

    if (symbol)
        return symbol_demangle(symbol);
    return g_strdup(attribute_text(die, DW_AT_name));
}

char *symbol_demangle(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return g_strdup(symbol);

    char *name = __cxa_demangle(symbol, NULL, NULL, NULL);
    return name ? name : g_strdup(symbol);
}
