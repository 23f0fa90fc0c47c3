/* libFuzzer prints inputs and the words of its dictionary, which can hold any text. */
#pragma once

#include "base/error.h"

/* Is this line of a log such a quote? It then says nothing about the process. */
bool log_line_is_quote(const GPtrArray *lines, guint index);
