#include "crash/recursion.h"

#include <string.h>

#define MAX_CYCLE_LENGTH 10
#define MAX_FRAMES_ABOVE_CYCLE 10
#define MIN_CYCLE_REPEATS 3

static const char *function_at(const GArray *frames, size_t index)
{
    return g_array_index(frames, Frame, index).function;
}

/* Orders the runs of `length` frames that start at `left` and at `right` by their names. */
static int compare_runs(const GArray *frames, size_t left, size_t right, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        int order = strcmp(function_at(frames, left + i), function_at(frames, right + i));
        if (order != 0)
            return order;
    }
    return 0;
}

static bool is_cycle(const GArray *frames, size_t start, size_t length)
{
    size_t end = start + length;
    while (end < frames->len && compare_runs(frames, end, end - length, 1) == 0)
        end++;

    /* It must fill half of the frames from `start` on, since a short run inside a longer cycle, as
     * in a, a, a, b, is not the recursion. */
    size_t span = end - start;
    return span >= MIN_CYCLE_REPEATS * length && 2 * span >= frames->len - start;
}

static size_t least_rotation(const GArray *frames, size_t start, size_t length)
{
    size_t least = start;

    for (size_t other = start + 1; other < start + length; other++)
        if (compare_runs(frames, other, least, length) < 0)
            least = other;
    return least;
}

void recursion_start_at_cycle(GArray *frames)
{
    for (size_t length = 1; length <= MAX_CYCLE_LENGTH; length++) {
        for (size_t start = 0; start <= MAX_FRAMES_ABOVE_CYCLE && start + length < frames->len;
             start++) {
            if (is_cycle(frames, start, length)) {
                g_array_remove_range(frames, 0, least_rotation(frames, start, length));
                return;
            }
        }
    }
}
