/* Stands in for a configure step: fills in header templates as a Linux build with its optional
 * features on would, since code behind a feature that is off cannot be measured. */
#pragma once

#include "base/error.h"

/* The header that this template makes, or NULL for a file that is no template. Where several make
 * one header, the lowest `rank` is the best. */
char *template_header(const char *path, size_t *rank);
/* Takes the templates of Autoconf, CMake and Meson. */
GString *template_fill(const char *text);
/* A config.h for a project that ships no template, from the macros that its code tests. */
GString *template_invent_config(const GPtrArray *tested_macros);
