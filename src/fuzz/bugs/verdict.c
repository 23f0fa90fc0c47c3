#include "fuzz/bugs/verdict.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"

#include <math.h>
#include <string.h>

#define UNEXPLAINED_LISTED 10

/* The crashes of one bug. */
typedef struct {
    char *id;
    const Artifact *example;
    size_t crashes;
} Bug;

static Bug *bug_new(const char *id, const Artifact *example)
{
    Bug *bug = g_new(Bug, 1);
    *bug = (Bug){.id = g_strdup(id), .example = example};
    return bug;
}

static void bug_free(Bug *bug)
{
    g_free(bug->id);
    g_free(bug);
}

/* As a bug's example, a crash that repeats is best. Among equals, one with a command is better. */
static int usefulness(const Artifact *artifact)
{
    int points = 0;

    if (artifact->repeat == REPEAT_YES)
        points += 2;
    if (*artifact->command)
        points += 1;
    return points;
}

static GPtrArray *group_bugs(const Ledger *ledger)
{
    GPtrArray *bugs = g_ptr_array_new_with_free_func((GDestroyNotify)bug_free);
    g_autoptr(GHashTable) numbers = string_map_new(NULL);

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        const Artifact *artifact = ledger->artifacts->pdata[i];
        g_autofree char *id = ledger_bug_id(ledger, artifact);
        if (!id)
            continue;

        size_t number = string_number(numbers, id);
        if (number == bugs->len)
            g_ptr_array_add(bugs, bug_new(id, artifact));

        Bug *bug = bugs->pdata[number];
        bug->crashes++;
        if (usefulness(artifact) > usefulness(bug->example))
            bug->example = artifact;
    }
    return bugs;
}

/* NULL when no input is kept. Version 1 kept one for each report, under the report's name. */
static char *input_of(const Ledger *ledger, const Artifact *artifact)
{
    g_autofree char *own = store_input_name(artifact);
    if (file_exists_below(ledger->campaign, own))
        return g_steal_pointer(&own);

    const char *report = path_name(artifact->report);
    if (!*report)
        return NULL;

    g_autofree char *shared = g_strdup_printf("%s/%.*s", class_files[ARTIFACT_CRASH].inputs,
                                              (int)strcspn(report, "."), report);
    if (!file_exists_below(ledger->campaign, shared))
        return NULL;
    return g_steal_pointer(&shared);
}

/* The command that runs this input again, or JSON's null. */
static json_t *describe_command(const Ledger *ledger, const Artifact *artifact, const char *input)
{
    if (!input || !*artifact->command)
        return json_null();

    g_autofree char *path = g_build_filename(ledger->campaign, input, NULL);
    g_autofree char *command = invocation_command_for(artifact->command, path);
    return command ? json_from_text(command) : json_null();
}

static json_t *describe_input(const Ledger *ledger, const Artifact *artifact)
{
    g_autofree char *input = input_of(ledger, artifact);
    json_t *command = describe_command(ledger, artifact, input);

    return json_pack("{s:s? s:s s:o}", "input", input, "repeats", repeat_names[artifact->repeat],
                     "command", command);
}

static json_t *describe_bug(const Ledger *ledger, const Bug *bug, bool is_new)
{
    const Crash *crash = ledger_crash(ledger, bug->example);
    Frame top = {.function = "", .file = ""};
    if (crash->frames->len)
        top = g_array_index(crash->frames, Frame, 0);

    json_t *entry =
        json_pack("{s:s s:o s:o s:o s:I s:b s:I s:o}", "id", bug->id, "kind",
                  json_from_text(crash->kind), "function", json_from_text(top.function), "file",
                  json_from_text(top.file), "line", (json_int_t)top.line, "new", is_new, "crashes",
                  (json_int_t)bug->crashes, "report", json_from_text(bug->example->report));
    json_object_update_new(entry, describe_input(ledger, bug->example));
    return entry;
}

static void set_count(json_t *status, const char *key, double count)
{
    json_object_set_new(status, key, json_from_number(count));
}

static void add_bugs(json_t *status, const Ledger *ledger, GHashTable *known)
{
    g_autoptr(GPtrArray) bugs = group_bugs(ledger);
    json_t *list = json_array();
    size_t new_bugs = 0;

    for (guint i = 0; i < bugs->len; i++) {
        const Bug *bug = bugs->pdata[i];
        bool is_new = !g_hash_table_contains(known, bug->id);
        json_array_append_new(list, describe_bug(ledger, bug, is_new));
        if (is_new)
            new_bugs++;
    }

    /* Crashes without any report are an unknown number of bugs, not none. */
    bool is_unknown = !bugs->len && ledger_count(ledger, ARTIFACT_CRASH, INFINITY);
    set_count(status, "bugs", is_unknown ? NAN : (double)bugs->len);
    set_count(status, "new_bugs", new_bugs);
    json_object_set_new(status, "bug_list", list);
}

static void add_crashes_without_bug(json_t *status, const Ledger *ledger)
{
    json_t *list = json_array();
    size_t unexplained = 0;
    size_t pending = 0;
    size_t unclaimed = 0;

    for (guint i = 0; i < ledger->artifacts->len; i++) {
        const Artifact *artifact = ledger->artifacts->pdata[i];
        if (ledger_crash(ledger, artifact))
            continue;

        if (artifact->repeat == REPEAT_PENDING) {
            pending++;
        } else if (!artifact->is_claimed) {
            unclaimed++;
        } else if (artifact->class == ARTIFACT_CRASH) {
            if (unexplained < UNEXPLAINED_LISTED)
                json_array_append_new(list, describe_input(ledger, artifact));
            unexplained++;
        }
    }

    set_count(status, "pending", pending);
    set_count(status, "unclaimed", unclaimed);
    set_count(status, "unexplained", unexplained);
    json_object_set_new(status, "unexplained_list", list);
}

void verdict_add(json_t *status, const Ledger *ledger, GHashTable *known)
{
    set_count(status, "crashes", ledger_count(ledger, ARTIFACT_CRASH, INFINITY));
    set_count(status, "timeouts", ledger_count(ledger, ARTIFACT_TIMEOUT, INFINITY));
    set_count(status, "ooms", ledger_count(ledger, ARTIFACT_OOM, INFINITY));

    add_bugs(status, ledger, known);
    add_crashes_without_bug(status, ledger);
}

size_t verdict_places(const json_t *bugs)
{
    g_autoptr(GHashTable) places = string_map_new(NULL);

    for (size_t i = 0; i < json_array_size(bugs); i++) {
        const json_t *bug = json_array_get(bugs, i);
        const char *function = json_text_at(bug, "function");
        const char *name = *function ? function : json_text_at(bug, "kind");
        const char *file = path_name(json_text_at(bug, "file"));
        double line = json_number_at(bug, "line");

        g_hash_table_add(places, g_strdup_printf("%s\n%s:%.0f", name, file, line));
    }
    return g_hash_table_size(places);
}

unsigned verdict_failures(const json_t *status)
{
    static const struct {
        const char *key;
        FailOn bit;
    } causes[] = {
        {"crashes", FAIL_ON_CRASH},
        {"new_bugs", FAIL_ON_NEW},
        {"timeouts", FAIL_ON_TIMEOUT},
        {"ooms", FAIL_ON_OOM},
    };
    unsigned failures = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (json_number_at(status, causes[i].key) > 0)
            failures |= causes[i].bit;
    return failures;
}
