/* Finds the models that are installed with the commands. */
#pragma once

#include <glib.h>

/* The name of the default model that suits the table at `path`. */
const char *bundled_model_default(const char *path);
/* Where the model of that name would be; it need not exist. */
char *bundled_model_path(const char *name);
GPtrArray *bundled_model_names(void);
