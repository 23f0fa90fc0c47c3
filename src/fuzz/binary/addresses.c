#include "fuzz/binary/addresses.h"

static int lower_first(const void *a, const void *b)
{
    guint64 left = *(const guint64 *)a;
    guint64 right = *(const guint64 *)b;
    return (left > right) - (left < right);
}

void addresses_sort(GArray *array)
{
    g_array_sort(array, lower_first);
}

size_t addresses_find(const GArray *sorted, guint64 address)
{
    size_t size = g_array_get_element_size((GArray *)sorted);
    size_t low = 0;
    size_t high = sorted->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (*(const guint64 *)(sorted->data + middle * size) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
