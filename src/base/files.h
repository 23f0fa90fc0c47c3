/* Writing files whole, walking folders, and finding the bundled data. */
#pragma once

#include "base/error.h"

/* Replaces `path` in one step, so that a failure leaves the earlier file whole.
 * "-" is standard output, and a name that ends in .gz is compressed. */
bool file_write(const char *path, const GString *content, GError **error);

/* The regular files below `folder`, relative to it and sorted. Hidden names and links to folders
 * are passed over. */
GPtrArray *folder_files(const char *folder, GError **error);
/* `path` itself if it is no folder, else the files below it. */
GPtrArray *path_files(const char *path, GError **error);
/* An absolute path with links resolved as far as it exists. */
char *path_resolve(const char *path, const char *relative_to);
/* The part of `path` below `folder`, or NULL when it lies elsewhere. Both are absolute. */
const char *path_below(const char *path, const char *folder);
const char *path_name(const char *path);

/* A path in the share/greenfuzz folder that is installed beside the running command. */
char *bundled_path(const char *relative);

/* A temporary folder that goes away even when this process is killed.
 * Make it before starting threads. */
typedef struct {
    char *path;
    int janitor_pipe;
    GPid janitor;
} Scratch;

Scratch *scratch_new(GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
