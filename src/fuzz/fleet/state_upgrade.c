/* Version 1 had its targets and bugs in objects, by name and by id. A bug had one input, and these
 * marks: "seen_now" by the latest call, "unreported" until a finished call without --diff had seen
 * it, and "of_diff" while only calls with --diff had. It knew no builds. */
#include "fuzz/fleet/state_upgrade.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/target_fields.h"

static bool is_marked(const json_t *object, const char *key)
{
    return json_is_true(json_at(object, key));
}

static void upgrade_target(const char *name, const json_t *old, const char *folder,
                           FleetState *state)
{
    g_autofree char *campaign = g_build_filename(folder, FLEET_TARGETS_FOLDER, name, NULL);
    KeptTarget *target = kept_target_new();

    text_set(&target->name, name);
    target->archives = folder_last_archive(campaign);
    history_read(json_at(old, "history"), &target->history);
    g_ptr_array_add(state->targets, target);
}

static bool upgrade_call_target(const char *name, const json_t *old, const char *path,
                                FleetState *state, GError **error)
{
    CallTarget *target = call_target_new();
    text_set(&target->name, name);
    text_set(&target->fuzzer, json_text_at(old, "fuzzer"));
    g_ptr_array_add(state->call.targets, target);
    return fields_read(target_figures_fields, old, &target->figures, path, error);
}

/* Its report tells what it is under today's grouping, and which sanitizer it needs. */
static Testcase *read_testcase(const char *id, const json_t *old, const char *folder,
                               const char *report)
{
    g_autofree char *path = g_build_filename(folder, report, NULL);
    g_autoptr(Crash) crash = crash_read(path, NULL);
    if (crash && crash->kind)
        return testcase_of_crash(crash, DEFAULT_BUG_RULE);

    Testcase *testcase = testcase_new();
    text_set(&testcase->key, id);
    text_set(&testcase->kind, json_text_at(old, "kind"));
    text_set(&testcase->function, json_text_at(old, "function"));
    text_set(&testcase->file, json_text_at(old, "file"));
    testcase->line = (size_t)CLAMP(json_number_at(old, "line"), 0, G_MAXINT);
    return testcase;
}

/* Its command is left out, since that could hold any variable's value. */
static Testcase *upgrade_testcase(const char *id, const json_t *old, const char *folder)
{
    g_autofree char *input = g_build_filename(FLEET_BUGS_FOLDER, id, "input", NULL);
    g_autofree char *report = g_build_filename(FLEET_BUGS_FOLDER, id, "report.txt", NULL);
    Testcase *testcase = read_testcase(id, old, folder, report);

    text_set(&testcase->target, json_text_at(old, "target"));
    text_set(&testcase->input, input);
    text_set(&testcase->report, report);
    repeat_from_name(json_text_at(old, "repeats"), &testcase->repeat);
    testcase->is_clean = g_str_equal(json_text_at(old, "state"), "mended");

    /* Each finder had an array of its crashes and the path of an input, named by its digest. */
    const json_t *finds = json_object_get(json_at(old, "targets"), testcase->target);
    const char *found = json_string_value(json_array_get(finds, 1));
    text_set(&testcase->digest, found ? path_name(found) : "");
    return testcase;
}

static Bug *upgrade_bug(const char *id, const json_t *old, const char *folder, bool has_finished)
{
    Bug *bug = bug_new();
    Testcase *testcase = upgrade_testcase(id, old, folder);
    text_set(&bug->id, id);
    g_ptr_array_add(bug->testcases, testcase);

    const char *other_id;
    const json_t *unused;
    json_object_foreach(json_at(old, "other_ids"), other_id, unused)
    {
        strings_add(bug->other_ids, other_id);
    }

    bug->is_fixed = testcase->is_clean;
    bug->is_fix_reported = testcase->is_clean;
    bug->is_of_diff = is_marked(old, "of_diff");
    bug->is_unreported = is_marked(old, "unreported") && !has_finished;
    return bug;
}

bool state_upgrade(const json_t *document, const char *folder, const char *path, FleetState *state,
                   GError **error)
{
    const json_t *call = json_at(document, "call");
    text_set(&state->call.diff, json_text_at(call, "diff"));
    text_set(&state->call.policy, json_text_at(call, "policy"));
    state->call.budget_s = json_number_at(call, "budget_s");

    const char *name;
    const json_t *old;
    json_object_foreach(json_at(document, "targets"), name, old)
    {
        upgrade_target(name, old, folder, state);
    }
    json_object_foreach(json_at(call, "targets"), name, old)
    {
        if (!upgrade_call_target(name, old, path, state, error))
            return false;
    }

    /* A call with --diff did not count a bug as new that a killed night had left. */
    bool has_reported = is_marked(call, "finished");
    json_object_foreach(json_at(document, "bugs"), name, old)
    {
        bool was_named = has_reported && (!*state->call.diff || is_marked(old, "of_diff"));
        g_ptr_array_add(state->store->bugs, upgrade_bug(name, old, folder, was_named));
    }
    return true;
}
