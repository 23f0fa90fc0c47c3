/* Compares a result with one that was worked out by hand. */
#pragma once

#include <glib.h>

/* Close enough for numbers that passed through float. */
#define assert_near(actual, expected) g_assert_cmpfloat_with_epsilon(actual, expected, 1e-5)
