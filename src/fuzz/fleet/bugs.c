/* Besides its "state", a bug has these marks:
 *
 *     "seen_now", "mended_now"   the present call has seen it crash, or found it mended
 *     "unreported"               no finished call without --diff has seen it yet
 *     "of_diff"                  only calls with --diff have seen it */
#include "fuzz/fleet/bugs.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "fuzz/exec/rerun.h"
#include "fuzz/exec/symbolize.h"

#include <string.h>

#define RETRY_LIMIT_S 25
/* A crash can depend on addresses, which differ from run to run. */
#define RETRIES 3

typedef enum {
    BUG_OPEN,
    BUG_MENDED,
    BUG_UNSURE /* it never repeated from its input alone, so nothing can show that it is mended */
} BugState;

static const char *const bug_state_names[] = {
    [BUG_OPEN] = "open",
    [BUG_MENDED] = "mended",
    [BUG_UNSURE] = "unsure",
};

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

bool bug_is_found_by(const json_t *bug, const char *target)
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

/* A file that the campaign does not have is passed over. */
static bool copy_file(const char *campaign, const char *relative, const char *folder,
                      const char *name, GError **error)
{
    if (!*relative)
        return true;

    g_autofree char *path = g_build_filename(campaign, relative, NULL);
    g_autoptr(GString) content = file_read(path, NULL);
    if (!content)
        return true;
    return file_write_below(folder, name, content, error);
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
    if (!copy_file(campaign, json_text_at(found, "input"), folder, BUG_INPUT_FILE, error))
        return false;
    return copy_file(campaign, json_text_at(found, "report"), folder, BUG_REPORT_FILE, error);
}

/* A rebuild can change a bug's top frames, and so its id. */
static bool has_other_id(const json_t *bug, const char *id)
{
    return json_object_get(json_at(bug, "other_ids"), id) != NULL;
}

static json_t *find_bug(json_t *bugs, const char *id)
{
    json_t *bug = json_object_get(bugs, id);
    if (bug)
        return bug;

    for (void *at = json_object_iter(bugs); at; at = json_object_iter_next(bugs, at))
        if (has_other_id(json_object_iter_value(at), id))
            return json_object_iter_value(at);
    return NULL;
}

static bool repeats(const json_t *bug)
{
    return g_str_equal(json_text_at(bug, "repeats"), "yes");
}

/* Returns whether the target's crashes differ from those that were noted last. A campaign lists its
 * bugs again after every turn, so being listed does not mean that a bug has struck again. */
static bool note_crashes(json_t *bug, const char *target, const json_t *found)
{
    json_t *by_target = json_at(bug, "targets");
    json_t *crashes = json_pack("[O s]", json_at(found, "crashes"), json_text_at(found, "input"));
    bool has_changed = !json_equal(json_object_get(by_target, target), crashes);

    json_object_set_new(by_target, target, crashes);
    return has_changed;
}

static bool is_better_example(const json_t *bug, const json_t *found, bool has_new_crashes)
{
    if (bug_is_mended(bug))
        return has_new_crashes;
    return repeats(found) && !repeats(bug);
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
            *added += 1;
        }

        bool has_new_crashes = note_crashes(bug, target, found);
        if (is_first || is_better_example(bug, found, has_new_crashes)) {
            if (!take_example(bug, fleet, target, found, error))
                return false;
        }
        if (has_new_crashes)
            note_seen(bug, is_of_diff);
    }
    return true;
}

static RerunEnd rerun_while_clean(const Invocation *invocation, const GString *input,
                                  const char *scratch, char **report)
{
    for (int i = 0; i < RETRIES; i++) {
        RerunEnd end = rerun_input(invocation, input, scratch, RETRY_LIMIT_S, report);
        if (end != RERUN_CLEAN)
            return end;
    }
    return RERUN_CLEAN;
}

/* `report` is NULL unless the input crashed. */
static json_t *describe_retry(const char *report, bool crashes, bool is_clean, const char *command)
{
    g_autoptr(Crash) crash = crash_of_text(report ? report : "");
    g_autofree char *key = crash_bug_key(crash, DEFAULT_BUG_RULE);
    g_autofree char *id = key ? text_digest(key, strlen(key)) : NULL;

    const char *function = "";
    if (crash->frames->len)
        function = g_array_index(crash->frames, Frame, 0).function;

    return json_pack("{so sb sb ss* ss* so}", "function", json_from_text(function), "crashes",
                     crashes, "is_clean", is_clean, "id", id, "kind", crash->kind, "command",
                     json_from_text(command));
}

static json_t *retry(const Fuzzer *fuzzer, const char *path, const char *scratch,
                     Symbolizer *symbolizer)
{
    g_autoptr(GString) input = file_read(path, NULL);
    g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, 0);
    g_autofree char *line = invocation_shell_command(invocation);
    g_autofree char *command = invocation_command_for(line, path);
    if (!input)
        return describe_retry(NULL, false, false, command);

    g_autofree char *raw_report = NULL;
    invocation_ask_for_reports(invocation);
    RerunEnd end = rerun_while_clean(invocation, input, scratch, &raw_report);

    g_autofree char *report = NULL;
    if (end == RERUN_CRASHED)
        report = symbolize_report(symbolizer, raw_report, invocation->folder);
    return describe_retry(report, end == RERUN_CRASHED, end == RERUN_CLEAN, command);
}

json_t *bugs_retry(const json_t *bugs, const Fleet *fleet, const char *target, const Fuzzer *fuzzer,
                   const char *scratch)
{
    g_autoptr(Symbolizer) symbolizer = symbolizer_new();
    json_t *retries = json_object();
    json_t *all = (json_t *)bugs;

    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const json_t *bug = json_object_iter_value(at);
        if (!g_str_equal(json_text_at(bug, "target"), target))
            continue;

        const char *id = json_object_iter_key(at);
        g_autofree char *path =
            g_build_filename(fleet->folder, FLEET_BUGS_FOLDER, id, BUG_INPUT_FILE, NULL);
        json_object_set_new(retries, id, retry(fuzzer, path, scratch, symbolizer));
    }
    return retries;
}

/* A crash of the same kind in the same function, under an id that no bug has, is taken for the same
 * bug after a rebuild. */
static bool is_under_new_id(const json_t *state, const json_t *bug, const json_t *result)
{
    const char *id = json_text_at(result, "id");
    if (bug_is_mended(bug) || !*id || find_bug(json_at(state, "bugs"), id))
        return false;

    return g_str_equal(json_text_at(result, "kind"), json_text_at(bug, "kind")) &&
           g_str_equal(json_text_at(result, "function"), json_text_at(bug, "function"));
}

static void note_retry_crash(json_t *state, json_t *bug, const json_t *result)
{
    const char *id = json_text_at(result, "id");

    if (!g_str_equal(id, json_text_at(bug, "id")) && !has_other_id(bug, id)) {
        /* An input that crashes in another way may have met a new bug first, which fuzzing will
         * find. That says nothing of this one. */
        if (!is_under_new_id(state, bug, result))
            return;
        json_object_set_new(json_at(bug, "other_ids"), id, json_true());
    }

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
            note_retry_crash(state, bug, result);
        } else if (!repeats(bug)) {
            set_state(bug, BUG_UNSURE);
        } else if (json_is_true(json_at(result, "is_clean")) && !bug_is_mended(bug)) {
            set_state(bug, BUG_MENDED);
            json_object_set_new(bug, "mended_now", json_true());
            json_object_del(bug, "seen_now");
        }
    }
}
