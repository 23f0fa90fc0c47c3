#include "fleet/review.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "campaign/settings.h"
#include "fleet/bugs.h"
#include "fleet/corpus.h"
#include "fleet/reach.h"
#include "triage/rerun.h"
#include "triage/triage.h"
#include "triage/verdict.h"

#define TRIAL_LIMIT_S 25

static json_t *earlier_findings(const char *folder)
{
    json_t *status = json_object();
    g_autoptr(Triage) triage = settings_exist(folder) ? triage_open(folder, NULL, NULL) : NULL;
    g_autoptr(GHashTable) known = string_map_new(NULL);

    if (triage) {
        triage_gather(triage, 0);
        verdict_add(status, triage->ledger, known);
    }
    return status;
}

/* Returns a copy of all the fleet's bugs. */
static json_t *take_up_findings(const Fleet *fleet, Board *board, const char *name,
                                const char *folder, GError **error)
{
    g_autoptr(json_t) status = earlier_findings(folder);
    g_autoptr(json_t) state = board_take(board, error);
    if (!state)
        return NULL;

    size_t added = 0;
    bool is_merged = bugs_merge(state, fleet, name, json_at(status, "bug_list"),
                                json_is_true(json_at(state, "call.follows_diff")), &added, error);
    bool has_bugs = json_array_size(json_at(status, "bug_list")) > 0;
    if (!board_give_back(board, is_merged && has_bugs ? state : NULL, error) || !is_merged)
        return NULL;
    return json_incref(json_at(state, "bugs"));
}

static bool prepare_corpus(const Harness *harness, const Fuzzer *fuzzer, const char *folder,
                           GPtrArray *warnings, GError **error)
{
    bool has_added = false;
    if (!corpus_harvest(fuzzer, folder, error) ||
        !corpus_add_seeds(harness, folder, &has_added, warnings, error))
        return false;

    if (has_added && fuzzer->kind->discard_queue)
        fuzzer->kind->discard_queue(fuzzer);
    return true;
}

/* A target that cannot even load, as for a missing library, would make every bug look mended. */
static bool try_empty_input(const Fuzzer *fuzzer, const char *scratch, bool *crashes,
                            GError **error)
{
    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_autoptr(GString) empty = g_string_new(NULL);
    g_autofree char *report = NULL;

    invocation_ask_for_reports(invocation);
    RerunEnd end = rerun_input(invocation, empty, scratch, TRIAL_LIMIT_S, &report);
    *crashes = end == RERUN_CRASHED && fuzzer->kind->starts_with_empty_input;
    return end != RERUN_NOT_STARTED || fail(error, "%s: cannot start: %s", fuzzer->target, report);
}

static bool note_retries(Board *board, const json_t *retries, GError **error)
{
    if (!json_object_size(retries))
        return true;

    g_autoptr(json_t) state = board_take(board, error);
    if (!state)
        return false;

    bugs_note_retries(state, retries);
    return board_give_back(board, state, error);
}

json_t *review_target(const Fleet *fleet, Board *board, const Harness *harness, GPtrArray *warnings,
                      GError **error)
{
    g_autofree char *folder = fleet_target_folder(fleet, harness->name);
    g_autoptr(json_t) bugs = take_up_findings(fleet, board, harness->name, folder, error);
    g_autoptr(Scratch) scratch = bugs ? scratch_new(error) : NULL;
    if (!scratch)
        return NULL;

    g_autoptr(GError) cause = NULL;
    g_auto(HarnessCommand) command = {0};
    g_autoptr(Fuzzer) fuzzer =
        harness_command(harness, folder, 0, &command, &cause) ? harness_fuzzer(&command) : NULL;
    bool crashes_at_once = false;
    if (!fuzzer || !prepare_corpus(harness, fuzzer, folder, warnings, &cause) ||
        !try_empty_input(fuzzer, scratch->path, &crashes_at_once, &cause))
        return json_pack("{ss so}", "state", "failed", "note",
                         json_from_text(cause ? cause->message : "it has changed meanwhile"));

    g_autoptr(json_t) retries = bugs_retry(bugs, fleet, harness->name, fuzzer, scratch->path);
    if (!note_retries(board, retries, error))
        return NULL;

    const char *reach = fleet->changes ? reach_of_changes(folder, fleet->changes) : NULL;
    return json_pack("{ss sb ss* sb}", "state", "ready", "crashes_at_once", crashes_at_once,
                     "reach", reach, "is_young", g_strcmp0(reach, "yes") == 0);
}
