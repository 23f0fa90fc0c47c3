#include "cli/vpfuzz/fleet_sarif.h"

#include "program/paths.h"
#include "report/sarif.h"

#include <math.h>

#define HELP                                                                                       \
    "The fleet's folder has the input and the sanitizer's report. Its result.json has a command "  \
    "that runs the input."

static const SarifRule rules[N_ARTIFACT_CLASSES] = {
    [ARTIFACT_CRASH] = {.id = "fuzzing-crash",
                        .title = "A fuzzer crashed the program here.",
                        .description =
                            "An input that a fuzzer made up ends the program with this error.",
                        .help = HELP,
                        .level = "error"},
    [ARTIFACT_TIMEOUT] = {.id = "fuzzing-timeout",
                          .title = "An input took too long.",
                          .description =
                              "The program was still at work on it when its time was up.",
                          .help = HELP,
                          .level = "warning"},
    [ARTIFACT_OOM] = {.id = "fuzzing-out-of-memory",
                      .title = "An input took too much memory.",
                      .description = "The program asked for more memory than its limit allows.",
                      .help = HELP,
                      .level = "warning"},
};

typedef struct {
    GString *out;
    size_t results;
    const char *folder, *root;
} Writer;

static void add_result(Writer *writer, ArtifactClass class, const Testcase *testcase,
                       const char *title, const char *identity)
{
    if (writer->results++ >= SARIF_MAX_RESULTS)
        return;

    g_autofree char *message = g_strdup_printf("%s, found by %s. Its input is %s.", title,
                                               testcase->target, testcase->input);
    SarifResult entry = {.message = message,
                         .function = testcase->function,
                         .file = path_in_project(writer->root, testcase->file),
                         .line = (unsigned)MIN(testcase->line, G_MAXINT),
                         .identity = identity,
                         .rank = NAN};
    sarif_add(writer->out, &rules[class], &entry);
}

static void add_bugs(Writer *writer, const GPtrArray *bugs)
{
    for (guint i = 0; i < bugs->len; i++) {
        const ListedBug *bug = bugs->pdata[i];
        g_autofree char *title = testcase_title(&bug->example, true);
        add_result(writer, ARTIFACT_CRASH, &bug->example, title, bug->id);
    }
}

/* Each is shown where its report has it, if it has one. */
static void add_inputs(Writer *writer, ArtifactClass class, const char *title,
                       const GPtrArray *inputs)
{
    for (guint i = 0; i < inputs->len; i++) {
        g_autoptr(Testcase) testcase = testcase_copy(inputs->pdata[i]);
        g_autofree char *path = g_build_filename(writer->folder, testcase->report, NULL);
        g_autoptr(Crash) crash = *testcase->report ? crash_read(path, NULL) : NULL;

        if (crash && crash->kind) {
            g_autoptr(Testcase) place = testcase_of_crash(crash, DEFAULT_BUG_RULE);
            testcase_relocate(testcase, place);
        }
        add_result(writer, class, testcase, title, testcase->input);
    }
}

/* Code scanning closes what is not listed, so unchecked bugs are. */
GString *fleet_sarif(const FleetResult *result, const char *folder, const char *root)
{
    Writer writer = {.out = sarif_begin(rules, N_ARTIFACT_CLASSES), .folder = folder, .root = root};

    add_bugs(&writer, result->bug_list);
    add_bugs(&writer, result->unchecked_list);
    add_inputs(&writer, ARTIFACT_TIMEOUT, "A timeout", result->timeout_list);
    add_inputs(&writer, ARTIFACT_OOM, "A lack of memory", result->oom_list);
    return sarif_finish(writer.out);
}
