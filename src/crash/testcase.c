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
};

static const size_t texts[] = {
    offsetof(Testcase, target),  offsetof(Testcase, digest),   offsetof(Testcase, input),
    offsetof(Testcase, report),  offsetof(Testcase, command),  offsetof(Testcase, key),
    offsetof(Testcase, kind),    offsetof(Testcase, function), offsetof(Testcase, caller),
    offsetof(Testcase, file),    offsetof(Testcase, needs),    offsetof(Testcase, setup),
    offsetof(Testcase, options),
};

static char **text_at(Testcase *testcase, size_t index)
{
    return G_STRUCT_MEMBER_P(testcase, texts[index]);
}

void testcase_init(Testcase *testcase)
{
    *testcase = (Testcase){.crashes = 1};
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

Testcase *testcase_of_crash(const Crash *crash, BugRule rule)
{
    Testcase *testcase = testcase_new();
    g_autofree char *key = crash_bug_key(crash, rule);
    g_autofree char *digest = text_digest(key, strlen(key));

    text_set(&testcase->key, digest);
    text_set(&testcase->kind, crash->kind);
    text_set(&testcase->needs, crash->sanitizer);
    text_set(&testcase->caller, crash_frame(crash, 1)->function);

    const Frame *top = crash_frame(crash, 0);
    text_set(&testcase->function, top->function);
    text_set(&testcase->file, top->file);
    testcase->line = top->line;
    return testcase;
}

void testcase_relocate(Testcase *testcase, const Testcase *crash)
{
    text_set(&testcase->key, crash->key);
    text_set(&testcase->kind, crash->kind);
    text_set(&testcase->function, crash->function);
    text_set(&testcase->caller, crash->caller);
    text_set(&testcase->file, crash->file);
    testcase->line = crash->line;
}

char *testcase_title(const Testcase *testcase, bool is_short)
{
    GString *title = g_string_new(testcase->kind);
    const char *file = is_short ? path_name(testcase->file) : testcase->file;

    if (*testcase->function)
        g_string_append_printf(title, " in %s", testcase->function);
    if (*file)
        g_string_append_printf(title, " at %s", file);
    if (testcase->line > 0)
        g_string_append_printf(title, ":%zu", testcase->line);
    return g_string_free(title, false);
}
