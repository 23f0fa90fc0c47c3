#include "crash/recursion.h"

#include <string.h>

#define MAX_CYCLE 10
#define CYCLE_REPEATS 3

static int compare_runs(const GArray *frames, size_t a, size_t b, size_t length)
{
    int order = 0;
    for (size_t i = 0; !order && i < length; i++)
        order = strcmp(g_array_index(frames, Frame, a + i).function,
                       g_array_index(frames, Frame, b + i).function);
    return order;
}

static bool is_cycle(const GArray *frames, size_t start, size_t length)
{
    size_t end = start + length;
    while (end < frames->len && compare_runs(frames, end, end - length, 1) == 0)
        end++;

    /* A short run inside a longer cycle, as in a, a, a, b, is not the recursion. */
    return end - start >= CYCLE_REPEATS * length && 2 * (end - start) >= frames->len - start;
}

void recursion_start_at_cycle(GArray *frames)
{
    for (size_t length = 1; length <= MAX_CYCLE; length++) {
        for (size_t start = 0; start <= MAX_CYCLE && start + length < frames->len; start++) {
            if (!is_cycle(frames, start, length))
                continue;

            size_t first = start;
            for (size_t other = start + 1; other < start + length; other++)
                if (compare_runs(frames, other, first, length) < 0)
                    first = other;
            g_array_remove_range(frames, 0, first);
            return;
        }
    }
}
