#include "stopping/timeline/settings.h"

#define FORMAT "greenfuzz campaign"
#define VERSION 2

json_t *settings_new(void)
{
    return json_pack("{ss si ss}", "format", FORMAT, "version", VERSION, "coverage_unit", "edges");
}

void settings_upgrade(json_t *settings)
{
    json_object_set_new(settings, "version", json_integer(VERSION));
}

bool settings_count_edges(const json_t *settings)
{
    return g_str_equal(json_text_at(settings, "coverage_unit"), "edges");
}

double settings_planned_s(const json_t *settings)
{
    const char *criterion = json_text_at(settings, "criterion");
    if (!*criterion || g_str_equal(criterion, "none"))
        return 0;

    if (!json_at(settings, "max_time_s"))
        return DEFAULT_MAX_TIME_S;
    return json_number_at(settings, "max_time_s");
}

bool settings_exist(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

json_t *settings_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SETTINGS_FILE, NULL);
    g_autoptr(json_t) settings = json_read_file(path, error);
    if (!settings)
        return NULL;

    if (!json_check_format(settings, path, FORMAT, VERSION, error))
        return NULL;
    return g_steal_pointer(&settings);
}
