#include "live/overview.h"

#include "base/files.h"
#include "base/text.h"
#include "forecast/past.h"
#include "live/folder.h"
#include "live/status.h"

#include <string.h>

#define MAX_SAMPLES_SHOWN 200

static json_t *history_of(const char *campaign)
{
    g_autoptr(Ledger) ledger = ledger_load(campaign, NULL);
    g_autoptr(Record) record = ledger ? record_load(campaign, PLAIN_RECORD, ledger, NULL) : NULL;
    size_t count = record && record->trial->unit == UNIT_EDGES ? record->trial->samples->len : 0;
    json_t *history = json_array();

    for (size_t i = 0; i < count; i++) {
        const Tick *tick = trial_sample(record->trial, i);
        if (i % (count / MAX_SAMPLES_SHOWN + 1) == 0 || i + 1 == count)
            json_array_append_new(history, json_pack("[fff]", tick_age_s(tick), fmax(tick->bugs, 0),
                                                     fmax(tick->values[MEASURE_COVERAGE], 0)));
    }
    return history;
}

static void prefix_path(json_t *bug, const char *key, const char *name)
{
    g_autofree char *path = g_build_filename(name, json_text_at(bug, key), NULL);
    if (*json_text_at(bug, key))
        json_object_set_new(bug, key, json_from_text(path));
}

static void add_bugs(json_t *overview, json_t *by_id, const json_t *status, const char *name)
{
    const json_t *bugs = json_at(status, "bug_list");

    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const char *id = json_text_at(json_array_get(bugs, i), "id");
        if (!json_object_get(by_id, id)) {
            json_t *bug = json_deep_copy(json_array_get(bugs, i));
            json_object_update_new(bug, json_pack("{ss s[]}", "state", "known", "targets"));
            prefix_path(bug, "input", name);
            prefix_path(bug, "report", name);
            json_object_set_new(by_id, id, bug);
            json_array_append(json_at(overview, "bug_list"), bug);
        }
        json_array_append_new(json_at(json_object_get(by_id, id), "targets"), json_from_text(name));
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
        new_bugs += json_is_true(json_at(json_array_get(bugs, i), "new"));
    json_object_update_new(overview, json_pack("{si si}", "bugs", (int)json_array_size(bugs),
                                               "new_bugs", (int)new_bugs));
}

json_t *overview_load(const char *folder, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) files = folder_files(folder, error);
    g_autoptr(json_t) overview = json_pack("{s[] s[]}", "targets", "bug_list");
    g_autoptr(json_t) by_id = json_object();
    if (!files)
        return NULL;

    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = g_path_get_dirname(files->pdata[i]);
        g_autofree char *above = g_path_get_dirname(name);
        if (!g_str_equal(path_name(files->pdata[i]), SETTINGS_FILE) ||
            g_str_equal(path_name(above), BUILDS_FOLDER))
            continue;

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

    if (!json_array_size(json_at(overview, "targets")))
        return fail_null(error, "%s: holds no campaign of vpfuzz; it has no " SETTINGS_FILE,
                         folder);
    count_bugs(overview);
    return g_steal_pointer(&overview);
}
