#include "cli/vpfuzz/fleet_sarif.h"

#include "base/text.h"
#include "program/paths.h"
#include "report/sarif.h"

#include <math.h>

#define HELP                                                                                       \
    "The fleet's folder has the input and the sanitizer's report. A bug's ticket.md there has a "  \
    "command that repeats it."

static const char *const levels[N_SEVERITIES] = {
    [SEVERITY_HIGH] = "error", [SEVERITY_MEDIUM] = "warning", [SEVERITY_LOW] = "note"};

typedef struct {
    GPtrArray *crashes;       /* Testcase, whose `key` is what identifies its result */
    GArray *rules;            /* SarifRule */
    GHashTable *rule_numbers; /* by kind */
    GStringChunk *texts;
} Entries;

static const char *keep_text(Entries *entries, const char *format, const char *kind)
{
    g_autoptr(GString) text = g_string_new(format);
    g_string_replace(text, "KIND", kind, 1);
    return g_string_chunk_insert(entries->texts, text->str);
}

/* Takes over `crash`. The worst come first, so a kind's rule has the level of its worst result. */
static void add_entry(Entries *entries, Testcase *crash, const char *identity)
{
    text_set(&crash->key, identity);
    g_ptr_array_add(entries->crashes, crash);
    if (string_number(entries->rule_numbers, crash->kind) < entries->rules->len)
        return;

    g_autofree char *kind = g_utf8_make_valid(crash->kind, -1);
    SarifRule rule = {
        .id = keep_text(entries, "fuzzing/KIND", kind),
        .title = keep_text(entries, "Fuzzing found: KIND", kind),
        .description =
            keep_text(entries, "An input that a fuzzer made up ends the program with: KIND.", kind),
        .help = HELP,
        .level = levels[crash->severity]};
    g_array_append_val(entries->rules, rule);
}

static void add_bugs(Entries *entries, const GPtrArray *bugs)
{
    for (guint i = 0; i < bugs->len; i++) {
        const ListedBug *bug = bugs->pdata[i];
        if (bug->state != BUG_IGNORED)
            add_entry(entries, testcase_copy(&bug->example), bug->id);
    }
}

/* Each is shown where its report has it, if it has one. */
static void add_inputs(Entries *entries, const char *kind, const GPtrArray *inputs,
                       const char *folder)
{
    for (guint i = 0; i < inputs->len; i++) {
        Testcase *testcase = testcase_copy(inputs->pdata[i]);
        g_autofree char *path = g_build_filename(folder, testcase->report, NULL);
        g_autoptr(Crash) crash = *testcase->report ? crash_read(path, NULL) : NULL;

        if (crash && crash->kind) {
            g_autoptr(Testcase) place = testcase_of_crash(crash, DEFAULT_BUG_RULE);
            testcase_relocate(testcase, place);
        }
        text_set(&testcase->kind, kind);
        testcase->severity = SEVERITY_LOW;
        add_entry(entries, testcase, testcase->input);
    }
}

static void write_entry(GString *out, const Entries *entries, const Testcase *crash,
                        const char *root)
{
    SarifRule rule =
        g_array_index(entries->rules, SarifRule, string_number(entries->rule_numbers, crash->kind));
    rule.level = levels[crash->severity];

    g_autofree char *title = testcase_title(crash, true);
    g_autofree char *message =
        g_strdup_printf("%s, found by %s. Its input is %s.", title, crash->target, crash->input);
    SarifResult entry = {.message = message,
                         .function = crash->function,
                         .file = path_in_project(root, crash->file),
                         .line = (unsigned)MIN(crash->line, G_MAXINT),
                         .identity = crash->key,
                         .rank = NAN};
    sarif_add(out, &rule, &entry);
}

/* Code scanning closes what is not listed, so unchecked bugs are, and ignored ones are not. */
GString *fleet_sarif(const FleetResult *result, const char *folder, const char *root)
{
    g_autoptr(GPtrArray) crashes = testcases_new();
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(SarifRule));
    g_autoptr(GHashTable) rule_numbers = string_map_new(NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    Entries entries = {
        .crashes = crashes, .rules = rules, .rule_numbers = rule_numbers, .texts = texts};

    add_bugs(&entries, result->bug_list);
    add_bugs(&entries, result->unchecked_list);
    add_inputs(&entries, "timeout", result->timeout_list, folder);
    add_inputs(&entries, "out-of-memory", result->oom_list, folder);

    GString *out = sarif_begin((SarifRule *)rules->data, rules->len);
    for (guint i = 0; i < MIN(crashes->len, SARIF_MAX_RESULTS); i++)
        write_entry(out, &entries, crashes->pdata[i], root);
    return sarif_finish(out);
}
