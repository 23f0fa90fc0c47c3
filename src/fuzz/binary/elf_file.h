/* Reads the sections of a program or library. A file that is no ELF counts as having none. */
#pragma once

#include "base/error.h"

#include <libelf.h>

/* Both are NULL when there is no such section. */
Elf_Scn *elf_find_section(Elf *elf, const char *name);
GBytes *elf_file_section(const char *path, const char *name);
bool elf_file_has_section(const char *path, const char *name);
/* Is `text` among its constants? That tells what is linked in, even after strip. */
bool elf_file_has_text(const char *path, const char *text);
bool elf_file_has_bytes(const char *path, const char *section, const void *wanted, size_t length);

/* These look among its dynamic symbols, which strip keeps. A weak definition is none. */
bool elf_file_has_symbol(const char *path, const char *name);
bool elf_file_defines(const char *path, const char *name);
/* The same for one that is not exported, which a stripped file does not tell. This is slower. */
bool elf_file_has_function(const char *path, const char *name);
/* A digest of its build id, or else of the whole file, so it changes when the code does.
 * NULL when the file cannot be read. */
char *elf_file_digest(const char *path);
