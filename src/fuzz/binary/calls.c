/* A byte that only looks like a call seldom leads to the very start of a function. */
#include "fuzz/binary/calls.h"

#include "fuzz/binary/addresses.h"

#include <string.h>

#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9
#define RETURN_OPCODE 0xc3
#define CALL_BYTES 5

static bool is_function(const GArray *symbols, guint64 address)
{
    size_t index = addresses_find(symbols, address);
    return index < symbols->len && g_array_index(symbols, Symbol, index).address == address;
}

static void scan(GArray *calls, const GArray *symbols, const Elf_Data *code, guint64 start)
{
    const guint8 *bytes = code->d_buf;

    for (size_t at = 0; bytes && at + CALL_BYTES <= code->d_size; at++) {
        if (bytes[at] != CALL_OPCODE && bytes[at] != JUMP_OPCODE)
            continue;

        gint32 offset;
        memcpy(&offset, bytes + at + 1, sizeof offset);
        CallSite call = {.callee = start + at + CALL_BYTES + offset, .address = start + at};
        if (is_function(symbols, call.callee))
            g_array_append_val(calls, call);
    }
}

GArray *calls_find(DebugInfo *info, const GArray *symbols)
{
    GArray *calls = g_array_new(false, false, sizeof(CallSite));
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(info->module, &bias);

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        Elf_Data *code = gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR)
                             ? elf_rawdata(section, NULL)
                             : NULL;
        if (code)
            scan(calls, symbols, code, header.sh_addr + bias);
    }

    addresses_sort(calls);
    return calls;
}

bool calls_may_return(DebugInfo *info, guint64 start, guint64 end)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(info->module, &bias);
    size_t size = 0;
    const char *file = elf_rawfile(elf, &size);
    guint64 offset = start - symbols_code_shift(info);

    return file && offset < size &&
           memchr(file + offset, RETURN_OPCODE, MIN(end - start, size - offset));
}
