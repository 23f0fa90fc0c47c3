/* A file that lies in no folder and on no disk, for what our processes must share but not store. */
#pragma once

#include "base/error.h"

typedef struct {
    int file;   /* a forked process must keep it open */
    char *path; /* opens it in any process that has `file` */
} MemoryFile;

MemoryFile *memory_file_new(GError **error);
void memory_file_free(MemoryFile *memory);
