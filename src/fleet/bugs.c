/* A bug is "unreported" until a whole call without --diff has had it, and "of_diff" while only
 * calls with --diff have. */
#include "fleet/bugs.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "triage/rerun.h"
#include "triage/symbolize.h"

#include <string.h>

#define RETRY_LIMIT_S 25
/* A crash can depend on addresses, which differ from run to run. */
#define RETRIES 3

const char *const bug_state_names[] = {"open", "mended", "unsure"};

static void set_state(json_t *bug, BugState state)
{
    json_object_set_new(bug, "state", json_string(bug_state_names[state]));
}

static bool is_diff_call(const json_t *state)
{
    return json_is_string(json_at(state, "call.diff"));
}

bool bug_is_mended(const json_t *bug)
{
    return g_str_equal(json_text_at(bug, "state"), bug_state_names[BUG_MENDED]);
}

bool bug_is_of(const json_t *bug, const char *target)
{
    return json_object_get(json_at(bug, "targets"), target) != NULL;
}

bool bug_is_new(const json_t *state, const json_t *bug)
{
    if (!json_is_true(json_at(bug, "seen_now")))
        return false;
    if (is_diff_call(state))
        return json_is_true(json_at(bug, "of_diff"));
    return json_is_true(json_at(bug, "unreported"));
}

void bugs_begin_call(json_t *state, bool has_reported)
{
    json_t *bugs = json_at(state, "bugs");

    for (void *at = json_object_iter(bugs); at; at = json_object_iter_next(bugs, at)) {
        json_t *bug = json_object_iter_value(at);
        if (has_reported && json_is_true(json_at(bug, "seen_now")))
            json_object_del(bug, "unreported");
        json_object_del(bug, "seen_now");
        json_object_del(bug, "mended_now");
    }
}

static void note_seen(json_t *bug, bool is_of_diff)
{
    json_object_set_new(bug, "seen_now", json_true());
    json_object_del(bug, "mended_now");
    if (!is_of_diff)
        json_object_del(bug, "of_diff");
}

static bool copy_file(const char *campaign, const char *relative, const char *folder,
                      const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(campaign, relative, NULL);
    g_autoptr(GString) content = *relative ? file_read(path, NULL) : NULL;
    return !content || file_write_below(folder, name, content, error);
}

/* Makes this crash the bug's example. */
static bool take_example(json_t *bug, const Fleet *fleet, const char *target, const json_t *found,
                         GError **error)
{
    static const char *const keys[] = {"kind", "function", "file", "line"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(bug, keys[i], json_at(found, keys[i]));

    json_object_set_new(bug, "target", json_string(target));
    json_object_set(bug, "command", json_at(found, "command"));
    json_object_set_new(bug, "repeats", json_string(json_text_at(found, "repeats")));
    set_state(bug, BUG_OPEN);

    g_autofree char *campaign = fleet_target_folder(fleet, target);
    g_autofree char *folder =
        g_build_filename(fleet->folder, FLEET_BUGS_FOLDER, json_text_at(bug, "id"), NULL);
    return copy_file(campaign, json_text_at(found, "input"), folder, BUG_INPUT_FILE, error) &&
           copy_file(campaign, json_text_at(found, "report"), folder, BUG_REPORT_FILE, error);
}

/* A rebuild can change a bug's top frames, and so its id. */
static json_t *find_bug(json_t *bugs, const char *id)
{
    json_t *bug = json_object_get(bugs, id);
    for (void *at = json_object_iter(bugs); at && !bug; at = json_object_iter_next(bugs, at))
        if (json_object_get(json_at(json_object_iter_value(at), "other_ids"), id))
            bug = json_object_iter_value(at);
    return bug;
}

static bool repeats(const json_t *bug)
{
    return g_str_equal(json_text_at(bug, "repeats"), "yes");
}

bool bugs_merge(json_t *state, const Fleet *fleet, const char *target, const json_t *list,
                bool is_of_diff, size_t *added, GError **error)
{
    json_t *bugs = json_at(state, "bugs");

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *found = json_array_get(list, i);
        const char *id = json_text_at(found, "id");
        json_t *bug = find_bug(bugs, id);
        bool is_first = !bug;
        if (is_first) {
            bug = json_pack("{ss s{} s{} sb sb}", "id", id, "targets", "other_ids", "unreported",
                            true, "of_diff", is_of_diff);
            json_object_set_new(bugs, id, bug);
            ++*added;
        }

        /* A campaign lists its bugs again after every turn; only more crashes are news. */
        json_t *crashes =
            json_pack("[O s]", json_at(found, "crashes"), json_text_at(found, "input"));
        bool is_news = !json_equal(json_object_get(json_at(bug, "targets"), target), crashes);
        json_object_set_new(json_at(bug, "targets"), target, crashes);

        bool is_better = is_first || (is_news && bug_is_mended(bug)) ||
                         (!bug_is_mended(bug) && repeats(found) && !repeats(bug));
        if (is_better && !take_example(bug, fleet, target, found, error))
            return false;
        if (is_news)
            note_seen(bug, is_of_diff);
    }
    return true;
}

static json_t *retry(const Fuzzer *fuzzer, const char *path, const char *scratch,
                     Symbolizer *symbolizer)
{
    g_autoptr(GString) input = file_read(path, NULL);
    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_autofree char *line = invocation_shell_command(invocation);
    g_autofree char *command = invocation_command_for(line, path);
    g_autofree char *raw_report = NULL;
    RerunEnd end = RERUN_CLEAN;

    invocation_ask_for_reports(invocation);
    for (int i = 0; input && i < RETRIES && end == RERUN_CLEAN; i++)
        end = rerun_input(invocation, input, scratch, RETRY_LIMIT_S, &raw_report);

    g_autofree char *report =
        end == RERUN_CRASHED ? symbolize_report(symbolizer, raw_report, invocation->folder) : NULL;
    g_autoptr(Crash) crash = crash_of_text(report ? report : "");
    g_autofree char *key = crash_bug_key(crash, DEFAULT_BUG_RULE);
    g_autofree char *id = key ? text_digest(key, strlen(key)) : NULL;
    const char *function =
        crash->frames->len ? g_array_index(crash->frames, Frame, 0).function : "";
    return json_pack("{so sb sb ss* ss* so}", "function", json_from_text(function), "crashes",
                     end == RERUN_CRASHED, "is_clean", input && end == RERUN_CLEAN, "id", id,
                     "kind", crash->kind, "command", json_from_text(command));
}

json_t *bugs_retry(const json_t *bugs, const Fleet *fleet, const char *target, const Fuzzer *fuzzer,
                   const char *scratch)
{
    g_autoptr(Symbolizer) symbolizer = symbolizer_new();
    json_t *retries = json_object(), *all = (json_t *)bugs;

    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const char *id = json_object_iter_key(at);
        g_autofree char *path =
            g_build_filename(fleet->folder, FLEET_BUGS_FOLDER, id, BUG_INPUT_FILE, NULL);
        if (g_str_equal(json_text_at(json_object_iter_value(at), "target"), target))
            json_object_set_new(retries, id, retry(fuzzer, path, scratch, symbolizer));
    }
    return retries;
}

/* An input that now crashes in another way may have met a new bug first, which fuzzing will find.
 */
static void note_crash(json_t *state, json_t *bug, const json_t *result)
{
    const char *id = json_text_at(result, "id");
    bool is_same =
        g_str_equal(id, json_text_at(bug, "id")) || json_object_get(json_at(bug, "other_ids"), id);
    bool is_alike = !bug_is_mended(bug) && *id && !find_bug(json_at(state, "bugs"), id) &&
                    g_str_equal(json_text_at(result, "kind"), json_text_at(bug, "kind")) &&
                    g_str_equal(json_text_at(result, "function"), json_text_at(bug, "function"));
    if (!is_same && !is_alike)
        return;

    if (!is_same)
        json_object_set_new(json_at(bug, "other_ids"), id, json_true());
    json_object_set_new(bug, "repeats", json_string("yes"));
    set_state(bug, BUG_OPEN);
    note_seen(bug, is_diff_call(state));
}

void bugs_note_retries(json_t *state, const json_t *retries)
{
    json_t *all = (json_t *)retries;

    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        json_t *bug = json_object_get(json_at(state, "bugs"), json_object_iter_key(at));
        const json_t *result = json_object_iter_value(at);
        json_object_set(bug, "command", json_at(result, "command"));

        if (json_is_true(json_at(result, "crashes"))) {
            note_crash(state, bug, result);
        } else if (!repeats(bug)) {
            set_state(bug, BUG_UNSURE);
        } else if (json_is_true(json_at(result, "is_clean")) && !bug_is_mended(bug)) {
            set_state(bug, BUG_MENDED);
            json_object_set_new(bug, "mended_now", json_true());
            json_object_del(bug, "seen_now");
        }
    }
}
