#include "base/roster.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct Roster {
    int file;
    size_t mutexes;
    size_t seat; /* 0 until it has joined */
};

/* Sets the lock's type to F_UNLCK if nobody else holds it. False where there are no locks. */
static bool query_lock(int file, struct flock *lock)
{
    lock->l_type = F_WRLCK;
    return fcntl(file, F_OFD_GETLK, lock) == 0;
}

Roster *roster_open(const char *path, size_t mutexes, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_null(error, "%s: cannot be made: %s", folder, g_strerror(errno));

    g_autoptr(Roster) roster = g_new(Roster, 1);
    *roster = (Roster){.file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), .mutexes = mutexes};
    if (roster->file < 0 || !query_lock(roster->file, &(struct flock){0}))
        return fail_null(error, "%s: cannot be locked: %s", path, g_strerror(errno));
    return g_steal_pointer(&roster);
}

void roster_free(Roster *roster)
{
    if (roster && roster->file >= 0)
        close(roster->file);
    g_free(roster);
}

bool roster_try_lock(Roster *roster, size_t mutex)
{
    return file_lock(roster->file, mutex);
}

void roster_unlock(Roster *roster, size_t mutex)
{
    file_unlock(roster->file, mutex);
}

static size_t byte_of(const Roster *roster, size_t seat)
{
    return roster->mutexes + seat - 1;
}

size_t roster_join(Roster *roster)
{
    roster->seat = 1;
    while (!file_lock(roster->file, byte_of(roster, roster->seat)))
        roster->seat++;
    return roster->seat;
}

void roster_leave(Roster *roster)
{
    if (roster->seat)
        file_unlock(roster->file, byte_of(roster, roster->seat));
    roster->seat = 0;
}

bool roster_has_seat(const Roster *roster, size_t seat)
{
    struct flock lock = {.l_start = (off_t)byte_of(roster, seat), .l_len = 1};
    return query_lock(roster->file, &lock) && lock.l_type != F_UNLCK;
}

/* A lock of length 0 reaches to the end of the file and beyond. */
static bool is_locked_from(int file, size_t first)
{
    struct flock lock = {.l_start = (off_t)first};
    return query_lock(file, &lock) && lock.l_type != F_UNLCK;
}

bool roster_has_others(const Roster *roster)
{
    return is_locked_from(roster->file, roster->mutexes);
}

bool roster_is_in_use(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    bool is_in_use = is_locked_from(file, 0);
    close(file);
    return is_in_use;
}
