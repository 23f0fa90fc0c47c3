/* The symbols and DWARF of one program or library, through elfutils.
 * Addresses are those in the file, not those of a running process. */
#pragma once

#include "base/error.h"

#include <elfutils/libdwfl.h>

typedef struct {
    Dwfl *session;
    Dwfl_Module *module;
} DebugInfo;

typedef struct {
    Dwarf_Addr start, end;
} AddressRange;

/* NULL when the file is no ELF. Separate debug files are found by build id or link, and only on
 * this machine. */
DebugInfo *debug_info_open(const char *path);
void debug_info_free(DebugInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugInfo, debug_info_free)

/* The Dwarf_Die of each compilation unit. Add `bias` to their addresses. */
GArray *debug_info_units(DebugInfo *info, Dwarf_Addr *bias);
/* Does a line table record this MD5 sum for any of its files? */
bool debug_info_has_checksum(DebugInfo *info, GBytes *sum);
/* The AddressRange of each part of a unit's code that the linker has kept, by address. */
GArray *debug_unit_ranges(Dwarf_Die *unit);
/* NULL when none of those holds the address. */
const AddressRange *debug_range_at(const GArray *ranges, Dwarf_Addr address);
/* `file` as the unit names it, made absolute by the folder in which the unit was compiled. */
char *debug_unit_path(Dwarf_Die *unit, const char *file);
/* The file that a DIE's DW_AT_decl_file or DW_AT_call_file names, or NULL. */
char *debug_die_file(Dwarf_Die *die, unsigned attribute);
/* The value of a DIE's attribute, or 0. */
unsigned debug_die_number(Dwarf_Die *die, unsigned attribute);
/* A function's name as a symbolizer prints it, or NULL. */
char *debug_die_name(Dwarf_Die *die);
/* A copy of `symbol` when it is no C++ name. */
char *symbol_demangle(const char *symbol);

/* The linker leaves the address 0, or one near -1, for a section that it dropped. */
static inline bool debug_address_is_kept(Dwarf_Addr address)
{
    return address > 1 && address < G_MAXINT64;
}
