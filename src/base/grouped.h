/* Reads numbers with grouped digits, as spreadsheets show them: 1,234.5 or 1.234,5 or 1 234,5. */
#pragma once

#include "base/error.h"

/* Could the one mark in it, as in 1.800, stand for decimals as well as for thousands? */
bool grouped_is_ambiguous(const char *text);
/* '.' or ',' if `text` is a number that shows which mark is the decimal one; else 0. */
char grouped_decimal_mark(const char *text);
/* False unless `text` is a number with that decimal mark, whose groups have three digits. */
bool grouped_to_number(const char *text, char decimal_mark, double *number);
