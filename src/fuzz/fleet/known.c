#include "fuzz/fleet/known.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/known.h"
#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"
#include "stopping/timeline/settings.h"

static bool add_fleet(GHashTable *known, const char *folder, GError **error)
{
    g_autoptr(FleetState) state = state_file_read(folder, error);
    if (!state)
        return false;

    known_add_store(known, state->store);
    return true;
}

/* The folders that hold a file of this name. */
static GPtrArray *folders_with(const GPtrArray *files, const char *name)
{
    GPtrArray *folders = strings_new();

    for (guint i = 0; i < files->len; i++) {
        if (g_str_equal(path_name(files->pdata[i]), name)) {
            g_autofree char *folder = g_path_get_dirname(files->pdata[i]);
            g_ptr_array_add(folders, path_resolve(folder, NULL));
        }
    }
    return folders;
}

static bool is_below_any(const char *folder, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++)
        if (path_below(folder, others->pdata[i]))
            return true;
    return false;
}

static bool refuse_or_warn(const char *path, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) contents = folder_glob(path, "*");
    if (contents->len || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(
            error,
            "--known %s: holds no campaign; name a folder that vpfuzz wrote, or one above it",
            path);

    /* A CI job's cache is empty the first time. */
    warning_add(warnings, "--known %s: is empty, so it makes no bug known", path);
    return true;
}

bool known_add_named(GHashTable *known, const char *path, const char *own, GPtrArray *warnings,
                     GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "--known %s: No such file or directory", path);

    g_autoptr(GPtrArray) files = path_files(path, error);
    if (!files)
        return false;

    g_autofree char *own_path = path_resolve(own, NULL);
    g_autoptr(GPtrArray) fleets = folders_with(files, FLEET_STATE_FILE);
    for (guint i = 0; i < fleets->len; i++)
        if (!g_str_equal(fleets->pdata[i], own_path) && !add_fleet(known, fleets->pdata[i], error))
            return false;

    g_autoptr(GPtrArray) campaigns = folders_with(files, SETTINGS_FILE);
    for (guint i = 0; i < campaigns->len; i++) {
        const char *folder = campaigns->pdata[i];
        if (g_str_equal(folder, own_path) || is_below_any(folder, fleets))
            continue;
        if (!known_add_campaign(known, folder, error))
            return false;
    }
    return fleets->len || campaigns->len || refuse_or_warn(path, warnings, error);
}
