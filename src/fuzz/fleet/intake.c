#include "fuzz/fleet/intake.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"
#include "fuzz/bugs/backlog.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/fleet/corpus.h"
#include "stopping/timeline/settings.h"

typedef struct {
    FleetState *state;
    const Fleet *fleet;
    const char *name;
    const Ledger *ledger;
    bool is_past;
} Intake;

/* Empty when the campaign does not have it, as for a crash in a harness's set-up. */
static GString *read_from_campaign(const Ledger *ledger, const char *relative)
{
    g_autofree char *path = g_build_filename(ledger->campaign, relative, NULL);
    GString *content = *relative ? file_read(path, NULL) : NULL;
    return content ? content : g_string_new(NULL);
}

/* `path` is that of the campaign's file, and becomes that of the copy. */
static bool keep_file(const Intake *intake, char **path, const char *copy, GError **error)
{
    g_autoptr(GString) content = read_from_campaign(intake->ledger, *path);
    text_set(path, copy);
    return file_write_below(intake->fleet->folder, copy, content, error);
}

static bool keep_files(const Intake *intake, Testcase *testcase, GError **error)
{
    const Bug *bug = bug_store_find_key(intake->state->store, testcase->key);
    guint position = 0;
    g_ptr_array_find(bug->testcases, testcase, &position);

    g_autofree char *number = position ? g_strdup_printf(".%u", position + 1) : g_strdup("");
    g_autofree char *input = g_strdup_printf(FLEET_BUGS_FOLDER "/%s/input%s", bug->id, number);
    g_autofree char *report =
        g_strdup_printf(FLEET_BUGS_FOLDER "/%s/report%s.txt", bug->id, number);
    return keep_file(intake, &testcase->input, input, error) &&
           keep_file(intake, &testcase->report, report, error);
}

static bool take_crash(const Intake *intake, Testcase *crash, GError **error)
{
    BugStore *store = intake->state->store;
    const Call *call = &intake->state->call;
    const Build *build = &kept_target(intake->state, intake->name)->build;
    text_set(&crash->target, intake->name);

    Testcase *kept = NULL;
    if (intake->is_past)
        kept = life_note_past_crash(store, crash, build, call->follows_diff);
    else
        kept = life_note_crash(store, crash, build, *call->diff != '\0');
    return !kept || keep_files(intake, kept, error);
}

static bool take_ledger(const Intake *intake, GError **error)
{
    g_autoptr(BugStore) found = ledger_bugs(intake->ledger);

    for (guint i = 0; i < found->bugs->len; i++) {
        const Bug *bug = found->bugs->pdata[i];
        for (guint j = 0; j < bug->testcases->len; j++)
            if (!take_crash(intake, bug->testcases->pdata[j], error))
                return false;
    }
    return true;
}

bool intake_present(FleetState *state, const Fleet *fleet, const char *name, const Ledger *ledger,
                    GError **error)
{
    Intake intake = {.state = state, .fleet = fleet, .name = name, .ledger = ledger};
    return take_ledger(&intake, error);
}

bool intake_campaign(FleetState *state, const Fleet *fleet, const char *name, GError **error)
{
    const CallTarget *target = call_target(state, name);
    bool is_past = !target || !target->is_opened;

    /* A damaged campaign fails its own target, and must not keep the others from a report. */
    g_autofree char *folder = fleet_target_folder(fleet, name);
    g_autoptr(Ledger) ledger = ledger_read_all(folder, is_past ? NULL : error);
    if (!ledger)
        return is_past;

    Intake intake = {
        .state = state, .fleet = fleet, .name = name, .ledger = ledger, .is_past = is_past};
    return take_ledger(&intake, error);
}

static GHashTable *digests_of_testcases(const BugStore *store, const char *target)
{
    GHashTable *digests = string_map_new(NULL);

    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];
        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            if (g_str_equal(testcase->target, target))
                g_hash_table_add(digests, g_strdup(testcase->digest));
        }
    }
    return digests;
}

/* Of the crashes that share a report, one is enough. A fix may stop only some of a bug's inputs,
 * and a killed call may have left crashes whose bug nobody knows. */
static bool store_suspects(const Intake *intake, GError **error)
{
    const Ledger *ledger = intake->ledger;
    g_autofree char *folder = fleet_target_folder(intake->fleet, intake->name);
    g_autoptr(GHashTable) kept = digests_of_testcases(intake->state->store, intake->name);
    g_autoptr(GHashTable) reports = string_map_new(NULL);

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        const Artifact *artifact = ledger->artifacts->pdata[i];
        if (artifact->class != ARTIFACT_CRASH || g_hash_table_contains(kept, artifact->id))
            continue;
        if (*artifact->report && !g_hash_table_add(reports, g_strdup(artifact->report)))
            continue;

        g_autofree char *name = store_input_name(artifact);
        g_autoptr(GString) input = read_from_campaign(ledger, name);
        if (!corpus_add_suspect(folder, input, error))
            return false;
    }
    return true;
}

bool intake_archives(FleetState *state, const Fleet *fleet, const char *name, GError **error)
{
    KeptTarget *target = kept_target(state, name);
    g_autofree char *folder = fleet_target_folder(fleet, name);
    size_t last = folder_last_archive(folder);

    for (size_t number = target->archives + 1; number <= last; number++) {
        g_autofree char *archive = folder_archive_path(folder, number);
        g_autoptr(Ledger) ledger = ledger_read_all(archive, error);
        if (!ledger)
            return false;

        Intake intake = {
            .state = state, .fleet = fleet, .name = name, .ledger = ledger, .is_past = true};
        if (!take_ledger(&intake, error) || !store_suspects(&intake, error))
            return false;
    }

    target->archives = last;
    return true;
}
