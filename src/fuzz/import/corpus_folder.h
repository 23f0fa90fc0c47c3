/* Reads the history of a plain folder of inputs, as far as the files' times tell it. */
#pragma once

#include "fuzz/import/history.h"

History *corpus_folder_load(const char *folder, GPtrArray *warnings, GError **error);
/* Adds the edges that the inputs reach, if this fuzzer can count them. */
void corpus_folder_count_edges(History *history, const Fuzzer *fuzzer, const char *scratch,
                               double limit_s);
