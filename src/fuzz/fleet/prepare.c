#include "fuzz/fleet/prepare.h"

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/bugs/triage.h"
#include "fuzz/bugs/verdict.h"
#include "fuzz/exec/rerun.h"
#include "fuzz/fleet/bugs.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/reach.h"
#include "stopping/timeline/settings.h"

#define EMPTY_INPUT_LIMIT_S 25

/* What the target's campaign has found so far, in the shape of its status. */
static json_t *earlier_artifacts(const char *folder)
{
    json_t *status = json_object();
    if (!settings_exist(folder))
        return status;

    g_autoptr(Triage) triage = triage_open(folder, NULL, NULL);
    if (!triage)
        return status;

    g_autoptr(GHashTable) known = string_map_new(NULL);
    triage_gather(triage, 0);
    verdict_add(status, triage->ledger, known);
    return status;
}

/* Returns all the fleet's bugs, as they stand afterwards. */
static json_t *merge_earlier_artifacts(const Fleet *fleet, StateFile *state_file, const char *name,
                                       const char *folder, GError **error)
{
    g_autoptr(json_t) status = earlier_artifacts(folder);
    const json_t *found = json_at(status, "bug_list");

    g_autoptr(json_t) state = state_file_lock(state_file, error);
    if (!state)
        return NULL;

    /* They are the last call's, so what counts is whether that one had a --diff. */
    bool is_of_diff = json_is_true(json_at(state, "call.follows_diff"));
    size_t added = 0;
    if (!bugs_merge(state, fleet, name, found, is_of_diff, &added, error)) {
        state_file_unlock(state_file);
        return NULL;
    }

    if (json_array_size(found) == 0)
        state_file_unlock(state_file);
    else if (!state_file_commit(state_file, state, error))
        return NULL;
    return json_incref(json_at(state, "bugs"));
}

static bool prepare_corpus(const Harness *harness, const Fuzzer *fuzzer, const char *folder,
                           GPtrArray *warnings, GError **error)
{
    if (!corpus_collect(fuzzer, folder, error))
        return false;

    bool has_added = false;
    if (!corpus_add_seeds(harness, folder, &has_added, warnings, error))
        return false;

    if (has_added && fuzzer->kind->discard_queue)
        fuzzer->kind->discard_queue(fuzzer);
    return true;
}

/* A target that cannot even load, as for a missing library, would make every bug look mended. */
static bool try_empty_input(const Fuzzer *fuzzer, const char *scratch, bool *crashes_at_once,
                            GError **error)
{
    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_autoptr(GString) empty = g_string_new(NULL);
    g_autofree char *report = NULL;

    invocation_ask_for_reports(invocation);
    RerunEnd end = rerun_input(invocation, empty, scratch, EMPTY_INPUT_LIMIT_S, &report);
    if (end == RERUN_NOT_STARTED)
        return fail(error, "%s: cannot start: %s", fuzzer->target, report);

    *crashes_at_once = end == RERUN_CRASHED && fuzzer->kind->starts_with_empty_input;
    return true;
}

static bool note_retries(StateFile *state_file, const json_t *retries, GError **error)
{
    if (!json_object_size(retries))
        return true;

    g_autoptr(json_t) state = state_file_lock(state_file, error);
    if (!state)
        return false;

    bugs_note_retries(state, retries);
    return state_file_commit(state_file, state, error);
}

static json_t *failed_target(const char *note)
{
    return json_pack("{ss so}", "state", "failed", "note", json_from_text(note));
}

static json_t *ready_target(const Fleet *fleet, const char *folder, bool crashes_at_once)
{
    const char *reach = NULL;
    if (fleet->changes)
        reach = reach_of_changes(folder, fleet->changes);

    bool is_young = g_strcmp0(reach, "yes") == 0;
    return json_pack("{ss sb ss* sb}", "state", "ready", "crashes_at_once", crashes_at_once,
                     "reach", reach, "is_young", is_young);
}

json_t *prepare_target(const Fleet *fleet, StateFile *state_file, const Harness *harness,
                       GPtrArray *warnings, GError **error)
{
    g_autofree char *folder = fleet_target_folder(fleet, harness->name);
    g_autoptr(json_t) bugs =
        merge_earlier_artifacts(fleet, state_file, harness->name, folder, error);
    if (!bugs)
        return NULL;

    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch)
        return NULL;

    /* These steps fail only this target, and the others go on. */
    g_autoptr(GError) cause = NULL;
    g_auto(HarnessCommand) command = {0};
    if (!harness_command(harness, folder, 0, &command, &cause))
        return failed_target(cause->message);

    g_autoptr(Fuzzer) fuzzer = harness_fuzzer(&command);
    if (!fuzzer)
        return failed_target("it has changed meanwhile");
    if (!prepare_corpus(harness, fuzzer, folder, warnings, &cause))
        return failed_target(cause->message);

    bool crashes_at_once = false;
    if (!try_empty_input(fuzzer, scratch->path, &crashes_at_once, &cause))
        return failed_target(cause->message);

    g_autoptr(json_t) retries = bugs_retry(bugs, fleet, harness->name, fuzzer, scratch->path);
    if (!note_retries(state_file, retries, error))
        return NULL;
    return ready_target(fleet, folder, crashes_at_once);
}
