#include "base/memory_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

MemoryFile *memory_file_new(GError **error)
{
    int file = memfd_create("greenfuzz", MFD_CLOEXEC);
    if (file < 0)
        return fail_null(error, "cannot make a file in memory: %s", g_strerror(errno));

    MemoryFile *memory = g_new(MemoryFile, 1);
    *memory = (MemoryFile){.file = file, .path = g_strdup_printf("/proc/self/fd/%d", file)};
    return memory;
}

void memory_file_free(MemoryFile *memory)
{
    if (!memory)
        return;

    close(memory->file);
    g_free(memory->path);
    g_free(memory);
}
