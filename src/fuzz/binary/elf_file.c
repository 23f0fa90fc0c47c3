#include "fuzz/binary/elf_file.h"

#include "base/text.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static GBytes *map_file(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;

    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

Elf_Scn *elf_find_section(Elf *elf, const char *name)
{
    size_t name_table;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &name_table) != 0)
        return NULL;

    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section))) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        if (g_strcmp0(elf_strptr(elf, name_table, header.sh_name), name) == 0)
            return section;
    }
    return NULL;
}

GBytes *elf_file_section(const char *path, const char *name)
{
    g_autoptr(GBytes) file = map_file(path);
    if (!file)
        return NULL;

    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    bool is_found = elf && gelf_getshdr(elf_find_section(elf, name), &header);
    elf_end(elf);
    close(descriptor);

    size_t size = g_bytes_get_size(file);
    if (!is_found || header.sh_offset > size || header.sh_size > size - header.sh_offset)
        return NULL;
    return g_bytes_new_from_bytes(file, header.sh_offset, header.sh_size);
}

bool elf_file_has_section(const char *path, const char *name)
{
    g_autoptr(GBytes) section = elf_file_section(path, name);
    return section != NULL;
}

bool elf_file_has_bytes(const char *path, const char *section, const void *wanted, size_t length)
{
    g_autoptr(GBytes) content = elf_file_section(path, section);
    if (!content)
        return false;

    size_t size;
    const void *bytes = g_bytes_get_data(content, &size);
    return size > 0 && memmem(bytes, size, wanted, length) != NULL;
}

bool elf_file_has_text(const char *path, const char *text)
{
    return elf_file_has_bytes(path, ".rodata", text, strlen(text));
}

static bool find_in_table(Elf *elf, Elf_Scn *section, GElf_Word type, const char *name,
                          GElf_Sym *symbol)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != type)
        return false;

    Elf_Data *table = elf_getdata(section, NULL);
    for (int i = 0; table && gelf_getsym(table, i, symbol); i++)
        if (g_strcmp0(elf_strptr(elf, header.sh_link, symbol->st_name), name) == 0)
            return true;
    return false;
}

static bool find_symbol(const char *path, GElf_Word table, const char *name, GElf_Sym *symbol)
{
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;

    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    Elf_Scn *section = NULL;
    bool is_found = false;
    while (!is_found && (section = elf_nextscn(elf, section)))
        is_found = find_in_table(elf, section, table, name, symbol);

    elf_end(elf);
    close(descriptor);
    return is_found;
}

bool elf_file_has_symbol(const char *path, const char *name)
{
    GElf_Sym symbol;
    return find_symbol(path, SHT_DYNSYM, name, &symbol);
}

bool elf_file_defines(const char *path, const char *name)
{
    GElf_Sym symbol;
    return find_symbol(path, SHT_DYNSYM, name, &symbol) && symbol.st_shndx != SHN_UNDEF &&
           GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
}

bool elf_file_has_function(const char *path, const char *name)
{
    GElf_Sym symbol;
    return find_symbol(path, SHT_SYMTAB, name, &symbol) && symbol.st_shndx != SHN_UNDEF;
}

char *elf_file_digest(const char *path)
{
    g_autoptr(GBytes) identity = elf_file_section(path, ".note.gnu.build-id");
    if (!identity)
        identity = map_file(path);
    if (!identity)
        return NULL;

    size_t size;
    const char *bytes = g_bytes_get_data(identity, &size);
    return text_digest(bytes, size);
}
