#include "fuzz/binary/symbols.h"

#include "fuzz/binary/addresses.h"
#include "fuzz/binary/elf_file.h"

bool symbols_are_kept(DebugInfo *info)
{
    Dwarf_Addr bias;
    const char *path = dwfl_module_info(info->module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    return elf_file_has_section(path, ".symtab") || dwfl_module_getdwarf(info->module, &bias);
}

static const char *read_symbol(DebugInfo *info, int index, GElf_Sym *symbol, GElf_Addr *address)
{
    return dwfl_module_getsym_info(info->module, index, symbol, address, NULL, NULL, NULL);
}

GArray *symbols_of_functions(DebugInfo *info)
{
    GArray *symbols = g_array_new(false, false, sizeof(Symbol));
    int count = dwfl_module_getsymtab(info->module);
    const char *object = "";

    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name = read_symbol(info, i, &entry, &address);
        if (!name)
            continue;

        /* The local symbols of a source file follow an entry that names it. */
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            object = name;
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF)
            continue;

        Symbol symbol = {.address = address,
                         .name = name,
                         .object = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? object : ""};
        g_array_append_val(symbols, symbol);
    }

    addresses_sort(symbols);
    return symbols;
}

guint64 symbols_address(DebugInfo *info, const char *name)
{
    int count = dwfl_module_getsymtab(info->module);

    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *found = read_symbol(info, i, &entry, &address);
        if (g_strcmp0(found, name) == 0 && entry.st_shndx != SHN_UNDEF)
            return address;
    }
    return 0;
}

guint64 symbols_code_shift(DebugInfo *info)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(info->module, &bias);
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            return segment.p_vaddr - segment.p_offset;
    return 0;
}
