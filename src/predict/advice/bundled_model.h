/* Finds the models that are installed with the commands. */
#pragma once

#include <glib.h>

#define DEFAULT_MODEL "default"

/* Where the model of that name would be; it need not exist. */
char *bundled_model_path(const char *name);
GPtrArray *bundled_model_names(void);
