#include "predict/advice/bundled_model.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

#define MODELS_FOLDER "models"
#define MODEL_SUFFIX ".json.gz"

char *bundled_model_path(const char *name)
{
    g_autofree char *folder = bundled_path(MODELS_FOLDER);
    return g_strconcat(folder, "/", name, MODEL_SUFFIX, NULL);
}

GPtrArray *bundled_model_names(void)
{
    g_autofree char *folder = bundled_path(MODELS_FOLDER);
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*" MODEL_SUFFIX);

    GPtrArray *names = strings_new();
    for (guint i = 0; i < paths->len; i++) {
        const char *file_name = path_name(paths->pdata[i]);
        g_ptr_array_add(names, g_strndup(file_name, strcspn(file_name, ".")));
    }
    return names;
}
