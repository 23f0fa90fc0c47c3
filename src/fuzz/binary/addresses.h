/* Arrays of structs whose first member is a guint64 address. */
#pragma once

#include <glib.h>

/* Those at one address keep their order. */
void addresses_sort(GArray *array);
/* The position in a sorted array of the first element at or above `address`. */
size_t addresses_find(const GArray *sorted, guint64 address);
