#include "crash/testcase.h"

#include "base/files.h"
#include "base/text.h"

#include <stddef.h>
#include <string.h>

const char *const repeat_names[N_REPEATS + 1] = {
    [REPEAT_PENDING] = "pending",
    [REPEAT_YES] = "yes",
    [REPEAT_NO] = "no",
    [REPEAT_UNTRIED] = "untried",
    [REPEAT_SOMETIMES] = "sometimes",
};

static const size_t texts[] = {
    offsetof(Testcase, target),  offsetof(Testcase, digest),   offsetof(Testcase, input),
    offsetof(Testcase, report),  offsetof(Testcase, command),  offsetof(Testcase, key),
    offsetof(Testcase, kind),    offsetof(Testcase, function), offsetof(Testcase, caller),
    offsetof(Testcase, file),    offsetof(Testcase, needs),    offsetof(Testcase, setup),
    offsetof(Testcase, options), offsetof(Testcase, name),     offsetof(Testcase, variant),
    offsetof(Testcase, family),  offsetof(Testcase, helper),   offsetof(Testcase, statement),
};

static char **text_at(Testcase *testcase, size_t index)
{
    return G_STRUCT_MEMBER_P(testcase, texts[index]);
}

void testcase_init(Testcase *testcase)
{
    *testcase = (Testcase){.crashes = 1, .severity = SEVERITY_LOW};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *text_at(testcase, i) = g_strdup("");
}

void testcase_clear(Testcase *testcase)
{
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(*text_at(testcase, i));
}

void testcase_assign(Testcase *testcase, const Testcase *other)
{
    testcase_clear(testcase);
    *testcase = *other;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *text_at(testcase, i) = g_strdup(*text_at(testcase, i));
}

Testcase *testcase_new(void)
{
    Testcase *testcase = g_new(Testcase, 1);
    testcase_init(testcase);
    return testcase;
}

Testcase *testcase_copy(const Testcase *testcase)
{
    Testcase *copy = g_new0(Testcase, 1);
    testcase_assign(copy, testcase);
    return copy;
}

void testcase_free(Testcase *testcase)
{
    if (testcase)
        testcase_clear(testcase);
    g_free(testcase);
}

GPtrArray *testcases_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)testcase_free);
}

/* Takes over `text`. */
static void set_digest(char **member, char *text)
{
    g_free(*member);
    *member = text_digest(text, strlen(text));
    g_free(text);
}

static void set_place(Testcase *testcase, const Crash *crash, const GPtrArray *frames)
{
    GString *callers = g_string_new(NULL);
    for (guint i = 0; i < MIN(frames->len, PAPER_BUG_FRAMES); i++) {
        const Frame *frame = frames->pdata[i];
        g_string_append_printf(callers, "%s\n", frame->function);
        if (i == 1)
            text_set(&testcase->caller, frame->function);
    }

    /* What a key cannot tell apart still keeps an input: namesake files, and places without lines.
     */
    const Frame *top = crash_frame(crash, 0);
    const Frame *blamed = frames->len ? frames->pdata[0] : top;
    g_string_append_printf(callers, "%s+%" G_GUINT64_FORMAT, blamed->file,
                           *blamed->file ? 0 : blamed->offset);
    set_digest(&testcase->variant, g_string_free(callers, false));

    text_set(&testcase->function, blamed->function);
    text_set(&testcase->file, blamed->file);
    text_set(&testcase->helper, blamed == top ? "" : top->function);
    testcase->line = blamed->line;
}

Testcase *testcase_of_crash(const Crash *crash, BugRule rule)
{
    Testcase *testcase = testcase_new();
    g_autoptr(GPtrArray) frames = crash_bug_frames(crash, rule);
    g_autofree char *family = fault_family(crash);

    set_digest(&testcase->key, crash_bug_key(crash, rule));
    set_digest(&testcase->name, crash_lasting_key(crash, rule));
    set_place(testcase, crash, frames);
    text_set(&testcase->kind, crash->kind);
    text_set(&testcase->family, family);
    text_set(&testcase->needs, crash->sanitizer);
    testcase->access = crash->is_access_a_guess ? ACCESS_UNKNOWN : crash->access;
    testcase->size = crash->size;
    testcase->direct_leaks = crash->direct_leaks;
    testcase->severity = fault_severity(crash);
    testcase->is_in_harness = fault_is_in_harness(crash);
    return testcase;
}

void testcase_relocate(Testcase *testcase, const Testcase *crash)
{
    text_set(&testcase->key, crash->key);
    text_set(&testcase->kind, crash->kind);
    text_set(&testcase->function, crash->function);
    text_set(&testcase->caller, crash->caller);
    text_set(&testcase->file, crash->file);
    text_set(&testcase->name, crash->name);
    text_set(&testcase->variant, crash->variant);
    text_set(&testcase->family, crash->family);
    text_set(&testcase->helper, crash->helper);
    text_set(&testcase->statement, crash->statement);

    testcase->line = crash->line;
    testcase->access = crash->access;
    testcase->size = crash->size;
    testcase->direct_leaks = crash->direct_leaks;
    testcase->severity = crash->severity;
    testcase->is_in_harness = crash->is_in_harness;
    testcase->statement_count = crash->statement_count;
}

bool testcase_is_reliable(const Testcase *testcase)
{
    return testcase->repeat == REPEAT_YES && !testcase->is_flaky;
}

/* An overflow that reaches freed memory is called a use after free, but never the other way round.
 */
int testcase_usefulness(const Testcase *testcase)
{
    int points = 0;

    if (testcase_is_reliable(testcase))
        points += 4;
    if (*testcase->command)
        points += 2;
    if (strstr(testcase->kind, "buffer-overflow"))
        points += 1;
    return points;
}

char *testcase_title(const Testcase *testcase, bool is_short)
{
    GString *title = g_string_new(testcase->kind);
    const char *file = is_short ? path_name(testcase->file) : testcase->file;

    if (testcase->access && testcase->size)
        g_string_append_printf(title, " (%s of %zu)", access_names[testcase->access],
                               testcase->size);
    else if (testcase->access)
        g_string_append_printf(title, " (%s%s)", access_names[testcase->access],
                               g_str_has_prefix(testcase->family, "null") ? " at null" : "");
    if (*testcase->function)
        g_string_append_printf(title, " in %s", testcase->function);
    if (*file)
        g_string_append_printf(title, " at %s", file);
    if (testcase->line > 0)
        g_string_append_printf(title, ":%zu", testcase->line);
    return g_string_free(title, false);
}
