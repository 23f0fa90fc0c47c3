#include "cli/vpfuzz/fleet_junit.h"

#include "base/text.h"
#include "cli/vpfuzz/focus_words.h"

#include <string.h>

#define INPUTS_NAMED 20
#define CHANGE_CASE "(the change)"

typedef struct {
    GString *cases;
    size_t tests, failures, errors, skipped;
} Suite;

typedef struct {
    const char *type;
    char message[];
} Problem;

/* Takes over `message`. */
static void add_problem(GPtrArray *problems, const char *type, char *message)
{
    size_t size = strlen(message) + 1;
    Problem *problem = g_malloc(sizeof *problem + size);

    problem->type = type;
    memcpy(problem->message, message, size);
    g_ptr_array_add(problems, problem);
    g_free(message);
}

/* XML has no way to write a control character. */
static char *escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *printable = text_printable(valid);
    return g_markup_escape_text(printable, -1);
}

/* GitLab shows only an element's text, and Jenkins only one element of a case. So the first
 * element's text lists all that is wrong with its target. */
static void add_element(GString *out, const char *name, const Problem *problem,
                        const GPtrArray *all)
{
    g_autofree char *type = escape(problem->type);
    g_autofree char *message = escape(problem->message);
    g_string_append_printf(out, "      <%s type=\"%s\" message=\"%s\">%s", name, type, message,
                           message);

    for (guint i = 0; problem == all->pdata[0] && i < all->len; i++) {
        const Problem *other = all->pdata[i];
        g_autofree char *text = escape(other->message);
        if (other != problem)
            g_string_append_printf(out, "\n%s", text);
    }
    g_string_append_printf(out, "</%s>\n", name);
}

static void add_bugs(GPtrArray *problems, const FleetResult *result, const char *target)
{
    for (guint i = 0; i < result->bug_list->len; i++) {
        const ListedBug *bug = result->bug_list->pdata[i];
        if (!bug->fails || !g_str_equal(bug->example.target, target))
            continue;

        g_autofree char *title = testcase_title(&bug->example, true);
        add_problem(problems, bug->example.kind,
                    g_strdup_printf("%s, of %s severity. See bugs/%s/ticket.md.", title,
                                    severity_names[bug->example.severity], bug->id));
    }
}

static void add_inputs(GPtrArray *problems, const GPtrArray *inputs, const char *type,
                       const char *target)
{
    g_autoptr(GPtrArray) paths = strings_new();
    for (guint i = 0; i < inputs->len; i++) {
        const Testcase *testcase = inputs->pdata[i];
        if (g_str_equal(testcase->target, target))
            strings_add(paths, testcase->input);
    }

    g_autofree char *list = strings_summary(paths, INPUTS_NAMED);
    if (paths->len)
        add_problem(problems, type, g_strdup_printf("%s: %s", type, list));
}

/* `error` is "" for none. */
static void add_case(Suite *suite, const FleetResult *result, const char *name, double cpu_s,
                     const char *error, bool is_skipped)
{
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    if (*error)
        add_problem(problems, "not fuzzed", g_strdup(error));
    size_t errors = problems->len;

    add_bugs(problems, result, name);
    if (result->failures & FAIL_ON_TIMEOUT)
        add_inputs(problems, result->timeout_list, "timeout", name);
    if (result->failures & FAIL_ON_OOM)
        add_inputs(problems, result->oom_list, "out-of-memory", name);
    if (result->failures & FAIL_ON_CRASH)
        add_inputs(problems, result->unexplained_list, "crash", name);

    if ((result->failures & FAIL_ON_UNREACHED) && g_str_equal(name, CHANGE_CASE)) {
        g_autoptr(GPtrArray) lines = unreached_line_names(result);
        g_autofree char *list = strings_summary(lines, INPUTS_NAMED);
        add_problem(problems, "unreached", g_strconcat("No input ran ", list, NULL));
    }

    g_autoptr(GString) body = g_string_new(NULL);
    for (guint i = 0; i < problems->len; i++)
        add_element(body, i < errors ? "error" : "failure", problems->pdata[i], problems);
    if (is_skipped && !problems->len)
        g_string_append(body, "      <skipped message=\"only its stored inputs ran\"/>\n");

    suite->tests++;
    suite->errors += errors;
    suite->failures += problems->len > errors;
    suite->skipped += is_skipped && !problems->len;

    g_autofree char *safe_name = escape(name);
    g_string_append_printf(
        suite->cases,
        "    <testcase classname=\"fuzzing\" name=\"%s\" time=\"%.3f\">\n%s    </testcase>\n",
        safe_name, cpu_s, body->str);
}

GString *fleet_junit(const FleetResult *result)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    g_autoptr(GHashTable) names = string_map_new(NULL);
    Suite suite = {.cases = cases};

    for (guint i = 0; i < result->targets->len; i++) {
        const TargetResult *target = result->targets->pdata[i];
        g_hash_table_add(names, g_strdup(target->name));
        add_case(&suite, result, target->name, target->figures.cpu_s,
                 target->state == TARGET_FAILED ? target->note : "",
                 target->state == TARGET_SKIPPED || target->state == TARGET_LOADING);
    }

    /* A new bug fails the call even if its target has gone, and so does a call without evidence. */
    for (guint i = 0; i < result->bug_list->len; i++) {
        const ListedBug *bug = result->bug_list->pdata[i];
        if (bug->fails && g_hash_table_add(names, g_strdup(bug->example.target)))
            add_case(&suite, result, bug->example.target, 0, "", false);
    }
    if (result->failures & FAIL_ON_UNREACHED)
        add_case(&suite, result, CHANGE_CASE, 0, "", false);
    if (*result->failure && !suite.errors)
        add_case(&suite, result, "(the call)", 0, result->failure, false);

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    g_string_append_printf(
        out,
        "  <testsuite name=\"greenfuzz\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
        "skipped=\"%zu\" time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
        suite.tests, suite.failures, suite.errors, suite.skipped, result->cpu_s, cases->str);
    return out;
}
