/* Reading a file or standard input ("-"), plain or compressed with gzip or xz, without its BOM. */
#pragma once

#include "base/error.h"

#define INPUT_MAX_LINE_BYTES ((size_t)256 << 20)
#define INPUT_MAX_WHOLE_BYTES ((size_t)1 << 30)

/* The error of compressed data that is damaged or cut off. */
#define INPUT_DAMAGED (g_quark_from_static_string("greenfuzz-input-damaged"))

typedef struct Input Input;

Input *input_open(const char *path, GError **error);
Input *input_of_text(const char *name, const char *text, size_t length);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

const char *input_path(const Input *input);
/* What is buffered and unread, NUL-terminated: after opening, the first 64 KB or more. */
const char *input_head(const Input *input, size_t *length);
/* The next line with its line end, valid until the next call and not NUL-terminated.
 * NULL at the end of the file, or with `error` set. */
const char *input_line(Input *input, size_t *length, GError **error);
/* All that is unread, NUL-terminated and owned by `input`. */
const char *input_rest(Input *input, size_t *length, GError **error);
/* The same, but mapped and not NUL-terminated. Call it before anything is read.
 * NULL unless the input is a plain file. */
const char *input_map(Input *input, size_t *length);
/* Fails when the head holds a NUL byte. */
bool input_check_text(const Input *input, GError **error);
/* All unread lines as strings, without their line ends. A NUL byte ends a line too. */
GPtrArray *input_lines(Input *input, GError **error);
