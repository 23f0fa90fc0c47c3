/* Reads the tables that vptrain works on, and says what it read. */
#pragma once

#include "cli/vptrain/options.h"

/* Reads the tables that are named, or else the bundled corpus. `seed` is for --shuffle-labels. */
Dataset *load_training_tables(Cli *cli, const Options *options, guint64 seed, GError **error);
/* Reads the tables of --test with the model's features. */
Dataset *load_test_tables(Cli *cli, const Options *options, const Model *model, GError **error);
