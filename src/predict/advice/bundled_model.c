#include "predict/advice/bundled_model.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"

#include <string.h>

#define MODELS_FOLDER "models"
#define MODEL_SUFFIX ".json.gz"

/* The default model reads columns that older tables lack. Those get the earlier default, and so
 * keep the ranking that they had. */
const char *bundled_model_default(const char *path)
{
    /* A pipe can be read only once, so there is no looking ahead in it. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return "default";

    g_autoptr(TableReader) table = table_open(path, "loc|function|is_vuln", NULL);
    bool is_older = table && table_column(table, "folder_reader_flow") < 0;
    return is_older ? "default-1" : "default";
}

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
