#include "fuzz/fleet/state_file.h"

#include "base/files.h"
#include "stopping/timeline/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define FORMAT "greenfuzz fleet"
#define VERSION 1

/* Byte 0 of the lock file guards the state. Byte n is held by the process with the number n. */
#define LOCK_FILE "lock"
#define STATE_BYTE 0
#define FIRST_PROCESS_NUMBER 1
#define LOCK_RETRY_US 2000

struct StateFile {
    char *folder;
    int locks;             /* the lock file */
    size_t process_number; /* 0 until it is registered */
};

json_t *state_file_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, FLEET_STATE_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_pack("{ss si s{} s{} s{}}", "format", FORMAT, "version", VERSION, "call",
                         "targets", "bugs");

    g_autoptr(json_t) state = json_read_file(path, error);
    if (!state)
        return NULL;

    if (!json_check_format(state, path, FORMAT, VERSION, error))
        return NULL;
    if (!json_is_object(json_at(state, "targets")) || !json_is_object(json_at(state, "bugs")))
        return fail_null(error, "%s: lacks its \"targets\" or its \"bugs\"", path);
    return g_steal_pointer(&state);
}

StateFile *state_file_open(const char *folder, GError **error)
{
    if (settings_exist(folder))
        return fail_null(error, "%s: holds a single campaign; choose another -o", folder);

    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    g_mkdir_with_parents(folder, 0777);
    int locks = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (locks < 0)
        return fail_null(error, "%s: cannot be written: %s", path, g_strerror(errno));

    StateFile *file = g_new(StateFile, 1);
    *file = (StateFile){.folder = g_strdup(folder), .locks = locks};
    return file;
}

void state_file_free(StateFile *file)
{
    if (!file)
        return;

    close(file->locks);
    g_free(file->folder);
    g_free(file);
}

json_t *state_file_lock(StateFile *file, GError **error)
{
    while (!file_lock(file->locks, STATE_BYTE)) {
        if (errno != EAGAIN && errno != EACCES)
            return fail_null(error, "%s: its file system has no locks: %s", file->folder,
                             g_strerror(errno));
        g_usleep(LOCK_RETRY_US);
    }

    json_t *state = state_file_read(file->folder, error);
    if (!state)
        state_file_unlock(file);
    return state;
}

bool state_file_commit(StateFile *file, const json_t *state, GError **error)
{
    g_autoptr(GString) text = json_counts_to_text(state, JSON_COMPACT | JSON_REAL_PRECISION(10));
    bool is_written = file_write_below(file->folder, FLEET_STATE_FILE, text, error);

    state_file_unlock(file);
    return is_written;
}

void state_file_unlock(StateFile *file)
{
    file_unlock(file->locks, STATE_BYTE);
}

size_t state_file_register(StateFile *file)
{
    file->process_number = FIRST_PROCESS_NUMBER;
    while (!file_lock(file->locks, file->process_number))
        file->process_number++;
    return file->process_number;
}

void state_file_unregister(StateFile *file)
{
    file_unlock(file->locks, file->process_number);
}

bool state_file_is_registered(const StateFile *file, size_t process_number)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)process_number, .l_len = 1};
    if (fcntl(file->locks, F_OFD_GETLK, &lock) != 0)
        return false;
    return lock.l_type != F_UNLCK;
}

bool state_file_has_others(const StateFile *file)
{
    return file_is_locked_from(file->locks, FIRST_PROCESS_NUMBER);
}
