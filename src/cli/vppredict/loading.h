/* Reads the model and the table that vppredict works on, and says what it read. */
#pragma once

#include "cli/cli.h"
#include "predict/advice/facts.h"
#include "predict/learn/model.h"

typedef struct {
    Model *model;
    Dataset *dataset; /* prepared for the model */
    Facts *facts;
} Loaded;

/* `model_name` is a file, a bundled model's name, or NULL for the default. */
bool loaded_read(Loaded *loaded, Cli *cli, const char *model_name, GError **error);
void loaded_clear(Loaded *loaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loaded, loaded_clear)
