/* fleet.json, which all processes of a fleet share, on one host or on several. They take turns at
 * it, and show that they live, through locks on bytes of one file. */
#pragma once

#include "base/json.h"

#define BOARD_FILE "fleet.json"

typedef struct Board Board;

Board *board_open(const char *folder, GError **error);
void board_free(Board *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Board, board_free)

/* Waits until no other process has the state, and reads it. */
json_t *board_take(Board *board, GError **error);
/* Writes `state` unless that is NULL, and lets the others at it. */
bool board_give_back(Board *board, const json_t *state, GError **error);
/* Without a turn; the file is always whole. */
json_t *board_read(const char *folder, GError **error);

/* Takes the first free seat, and returns its number. It is free again when the process ends. */
size_t board_sit(Board *board);
void board_stand(Board *board);
/* By another process. */
bool board_is_taken(const Board *board, size_t seat);
bool board_has_others(const Board *board);
