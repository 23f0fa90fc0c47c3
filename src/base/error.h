/* Errors end a job; warnings are collected for the command to print. */
#pragma once

#include "base/strings.h"

#include <glib.h>
#include <stdbool.h>

#define GREENFUZZ_ERROR (g_quark_from_static_string("greenfuzz"))

void error_set(GError **error, GQuark domain, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These set the error and give false or NULL, so that a caller can `return fail(...)`.
 * After `misuse` the command exits with status 2. */
#define fail(error, ...) (error_set(error, GREENFUZZ_ERROR, __VA_ARGS__), false)
#define misuse(error, ...) (error_set(error, G_OPTION_ERROR, __VA_ARGS__), false)
#define fail_null(error, ...) (error_set(error, GREENFUZZ_ERROR, __VA_ARGS__), NULL)

/* `warnings` is a list of strings. */
#define warning_add(warnings, ...) strings_add_printf(warnings, __VA_ARGS__)
