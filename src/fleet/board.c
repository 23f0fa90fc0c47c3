#include "fleet/board.h"

#include "base/files.h"
#include "campaign/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define FORMAT "greenfuzz fleet"
#define VERSION 1
#define STATE_BYTE 0
#define FIRST_SEAT 1

struct Board {
    char *folder;
    int locks;
    size_t seat; /* 0 for none */
};

json_t *board_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, BOARD_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_pack("{ss si s{} s{} s{}}", "format", FORMAT, "version", VERSION, "call",
                         "targets", "bugs");

    g_autoptr(json_t) state = json_read_file(path, error);
    if (!state || !json_check_format(state, path, FORMAT, VERSION, error))
        return NULL;
    if (!json_is_object(json_at(state, "targets")) || !json_is_object(json_at(state, "bugs")))
        return fail_null(error, "%s: lacks its \"targets\" or its \"bugs\"", path);
    return g_steal_pointer(&state);
}

Board *board_open(const char *folder, GError **error)
{
    if (settings_exist(folder))
        return fail_null(error, "%s: holds a single campaign; choose another -o", folder);

    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    g_mkdir_with_parents(folder, 0777);
    int locks = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (locks < 0)
        return fail_null(error, "%s: cannot be written: %s", path, g_strerror(errno));

    Board *board = g_new(Board, 1);
    *board = (Board){.folder = g_strdup(folder), .locks = locks};
    return board;
}

void board_free(Board *board)
{
    if (!board)
        return;
    close(board->locks);
    g_free(board->folder);
    g_free(board);
}

json_t *board_take(Board *board, GError **error)
{
    while (!file_lock(board->locks, STATE_BYTE)) {
        if (errno != EAGAIN && errno != EACCES)
            return fail_null(error, "%s: its file system has no locks: %s", board->folder,
                             g_strerror(errno));
        g_usleep(2000);
    }

    json_t *state = board_read(board->folder, error);
    if (!state)
        file_unlock(board->locks, STATE_BYTE);
    return state;
}

bool board_give_back(Board *board, const json_t *state, GError **error)
{
    g_autoptr(GString) text =
        state ? json_to_text(state, JSON_COMPACT | JSON_REAL_PRECISION(10)) : NULL;
    bool is_written = !text || file_write_below(board->folder, BOARD_FILE, text, error);

    file_unlock(board->locks, STATE_BYTE);
    return is_written;
}

size_t board_sit(Board *board)
{
    board->seat = FIRST_SEAT;
    while (!file_lock(board->locks, board->seat))
        board->seat++;
    return board->seat;
}

void board_stand(Board *board)
{
    file_unlock(board->locks, board->seat);
}

bool board_is_taken(const Board *board, size_t seat)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)seat, .l_len = 1};
    return fcntl(board->locks, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool board_has_others(const Board *board)
{
    return file_is_locked_from(board->locks, FIRST_SEAT);
}
