/* Answers questions about the headers that come with the system rather than with the project. */
#pragma once

#include <stdbool.h>

/* Is it one of ISO C's or POSIX's? A project's files of these names are fallbacks for other
 * systems. */
bool system_header_is_standard(const char *name);

/* Is it in one of the folders that clang searches without being told? */
bool system_header_exists(const char *name);

/* Libraries such as libxml2 and GLib keep their headers in a folder that pkg-config would name.
 * Returns that folder's name below /usr/include, or "" when none is needed or none is found. */
char *system_header_find_folder(const char *name);
