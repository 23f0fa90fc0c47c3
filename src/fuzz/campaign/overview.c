#include "fuzz/campaign/overview.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/status.h"
#include "stopping/forecast/past.h"

#include <string.h>

#define MAX_SAMPLES_SHOWN 200

/* Rows of age, bugs and edges for evenly spaced samples and the last one. Empty unless the campaign
 * counted edges. */
static json_t *history_of(const char *campaign)
{
    json_t *history = json_array();
    g_autoptr(Record) record = record_load_plain(campaign, NULL);
    if (!record || record->trial->unit != UNIT_EDGES)
        return history;

    size_t count = record->trial->samples->len;
    size_t stride = count / MAX_SAMPLES_SHOWN + 1;
    for (size_t i = 0; i < count; i++) {
        bool is_shown = i % stride == 0 || i + 1 == count;
        if (!is_shown)
            continue;

        const Tick *tick = trial_sample(record->trial, i);
        double bugs = fmax(tick->bugs, 0);
        double edges = fmax(tick->values[MEASURE_COVERAGE], 0);
        json_array_append_new(history, json_pack("[fff]", tick_age_s(tick), bugs, edges));
    }
    return history;
}

static void prefix_path(json_t *bug, const char *key, const char *name)
{
    const char *relative = json_text_at(bug, key);
    if (!*relative)
        return;

    g_autofree char *path = g_build_filename(name, relative, NULL);
    json_object_set_new(bug, key, json_from_text(path));
}

/* A campaign's bug as the overview lists it, with paths from the overview's folder. */
static json_t *copy_bug(const json_t *original, const char *name)
{
    json_t *bug = json_deep_copy(original);

    json_object_update_new(bug, json_pack("{ss s[]}", "state", "known", "targets"));
    prefix_path(bug, "input", name);
    prefix_path(bug, "report", name);
    return bug;
}

static void add_bugs(json_t *overview, json_t *by_id, const json_t *status, const char *name)
{
    const json_t *bugs = json_at(status, "bug_list");

    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const json_t *original = json_array_get(bugs, i);
        const char *id = json_text_at(original, "id");
        if (!json_object_get(by_id, id)) {
            json_t *bug = copy_bug(original, name);
            json_object_set_new(by_id, id, bug);
            json_array_append(json_at(overview, "bug_list"), bug);
        }

        json_t *targets = json_at(json_object_get(by_id, id), "targets");
        json_array_append_new(targets, json_from_text(name));
    }
}

static void add_campaign(json_t *overview, json_t *status, const char *campaign, const char *name)
{
    bool has_cpu = json_is_number(json_at(status, "cpu_s"));
    double cpu_s = json_number_at(status, has_cpu ? "cpu_s" : "elapsed_s");

    json_object_update_new(status, json_pack("{so sf so}", "target", json_from_text(name), "cpu_s",
                                             cpu_s, "history", history_of(campaign)));
    json_object_set(status, "next_bug_s", json_at(status, "forecast.next_bug_s"));
    json_object_set(status, "note", json_at(status, "reason"));

    json_object_set_new(overview, "cpu_s", json_real(json_number_at(overview, "cpu_s") + cpu_s));
    json_array_append(json_at(overview, "targets"), status);
}

static void count_bugs(json_t *overview)
{
    const json_t *bugs = json_at(overview, "bug_list");
    size_t new_bugs = 0;

    for (size_t i = 0; i < json_array_size(bugs); i++)
        if (json_is_true(json_at(json_array_get(bugs, i), "new")))
            new_bugs++;

    json_object_update_new(overview, json_pack("{si si}", "bugs", (int)json_array_size(bugs),
                                               "new_bugs", (int)new_bugs));
}

/* The archived records in builds/N are no campaigns of their own. */
static bool is_settings_of_campaign(const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *above = g_path_get_dirname(folder);

    return g_str_equal(path_name(file), SETTINGS_FILE) &&
           !g_str_equal(path_name(above), BUILDS_FOLDER);
}

json_t *overview_load(const char *folder, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) files = folder_files(folder, error);
    if (!files)
        return NULL;

    g_autoptr(json_t) overview = json_pack("{s[] s[]}", "targets", "bug_list");
    g_autoptr(json_t) by_id = json_object();
    bool has_campaign = false;

    for (guint i = 0; i < files->len; i++) {
        if (!is_settings_of_campaign(files->pdata[i]))
            continue;
        has_campaign = true;

        g_autofree char *name = g_path_get_dirname(files->pdata[i]);
        g_autoptr(GError) cause = NULL;
        g_autofree char *campaign = g_build_filename(folder, name, NULL);
        g_autoptr(json_t) status = status_load(campaign, warnings, &cause);
        if (!status) {
            warning_add(warnings, "%s", cause->message);
            continue;
        }

        add_bugs(overview, by_id, status, name);
        add_campaign(overview, status, campaign, name);
    }

    if (!has_campaign)
        return fail_null(error, "%s: holds no campaign of vpfuzz; it has no " SETTINGS_FILE,
                         folder);
    if (!json_array_size(json_at(overview, "targets")))
        return fail_null(error, "%s: holds no campaign whose status can be read", folder);

    count_bugs(overview);
    return g_steal_pointer(&overview);
}
