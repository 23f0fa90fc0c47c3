/* Reads from the lines of a report how the program touched memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    ACCESS_UNKNOWN,
    ACCESS_READ,
    ACCESS_WRITE,
    N_ACCESSES
} Access;

/* Ends in NULL. */
extern const char *const access_names[N_ACCESSES + 1];

/* ACCESS_UNKNOWN for a line that does not tell. Sets `size` if the line has one. */
Access access_of_line(const char *line, size_t *size);
/* Does the line that opens a report name an address that a null pointer explains? */
bool access_is_at_null(const char *line);
