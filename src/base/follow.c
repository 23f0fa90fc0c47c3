#include "base/follow.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES 65536
/* A longer line comes in pieces. */
#define MAX_LINE_BYTES ((size_t)4 << 20)

struct Follower {
    char *path;
    int file;
    off_t offset;
    GString *buffer;
    size_t consumed; /* bytes of `buffer` that were handed out */
};

Follower *follower_new(const char *path, gint64 offset)
{
    Follower *follower = g_new(Follower, 1);
    *follower = (Follower){.path = g_strdup(path),
                           .file = open(path, O_RDONLY | O_CLOEXEC),
                           .offset = offset,
                           .buffer = g_string_new(NULL)};
    return follower;
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;

    if (follower->file >= 0)
        close(follower->file);
    g_string_free(follower->buffer, true);
    g_free(follower->path);
    g_free(follower);
}

/* Opens the path again, and returns whether the file was replaced or truncated. Opening again also
 * shows what other hosts have appended over NFS. */
static bool open_successor(Follower *follower)
{
    int file = open(follower->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    struct stat before, now;
    bool is_same = fstat(follower->file, &before) == 0 && fstat(file, &now) == 0 &&
                   before.st_ino == now.st_ino && now.st_size >= follower->offset;

    if (follower->file >= 0)
        close(follower->file);
    follower->file = file;
    if (!is_same)
        follower->offset = 0;
    return !is_same;
}

static bool read_more(Follower *follower)
{
    char chunk[CHUNK_BYTES];
    ssize_t got = pread(follower->file, chunk, sizeof chunk, follower->offset);
    if (got <= 0 && open_successor(follower))
        got = pread(follower->file, chunk, sizeof chunk, follower->offset);
    if (got <= 0)
        return false;

    g_string_erase(follower->buffer, 0, (gssize)follower->consumed);
    g_string_append_len(follower->buffer, chunk, got);
    follower->consumed = 0;
    follower->offset += got;
    return true;
}

const char *follower_line(Follower *follower)
{
    do {
        char *line = follower->buffer->str + follower->consumed;
        size_t left = follower->buffer->len - follower->consumed;
        char *end = memchr(line, '\n', left);

        if (end) {
            *end = '\0';
            follower->consumed += (size_t)(end + 1 - line);
            return line;
        }
        if (left > MAX_LINE_BYTES) {
            follower->consumed += left;
            return line;
        }
    } while (read_more(follower));
    return NULL;
}
