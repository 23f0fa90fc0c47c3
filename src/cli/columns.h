/* Checks that a table has the columns that a model reads. */
#pragma once

#include "cli/cli.h"
#include "predict/learn/model.h"

/* Fails for a column that every table of vpfeat has, and warns of those that older ones lack. */
bool columns_check(Cli *cli, const Model *model, const Dataset *dataset, const char *table,
                   GError **error);
