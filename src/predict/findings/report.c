#include "predict/findings/report.h"

#include "base/text.h"

#include <string.h>

#define KNOWN_TOOLS "codeql semgrep infer codechecker cppcheck flawfinder clang gcc"

Report *report_new(const char *name)
{
    Report *report = g_new(Report, 1);
    *report = (Report){
        .name = g_strdup(name),
        .tools = strings_new(),
        .findings = g_array_new(false, false, sizeof(Finding)),
        .failures = g_array_new(false, false, sizeof(Finding)),
        .scanned = strings_new(),
        .strings = g_string_chunk_new(4096),
    };
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;

    g_free(report->name);
    g_ptr_array_unref(report->tools);
    g_array_unref(report->findings);
    g_array_unref(report->failures);
    g_ptr_array_unref(report->scanned);
    g_string_chunk_free(report->strings);
    g_free(report);
}

/* Our name for a tool: one that we know goes by its first word, and any other by all of its name in
 * lower case, with underscores for what is no letter or digit. */
static char *tool_name(const char *spelled)
{
    g_autofree char *name = g_ascii_strdown(spelled, -1);
    g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_');
    if (!*name)
        return g_strdup("unnamed");
    if (g_str_has_prefix(name, "gnu_c"))
        return g_strdup("gcc");

    g_autofree char *first_word = g_strndup(name, strcspn(name, "_"));
    if (text_is_one_of(first_word, KNOWN_TOOLS))
        return g_steal_pointer(&first_word);
    return g_steal_pointer(&name);
}

const char *report_add_tool(Report *report, const char *spelled)
{
    g_autofree char *tool = tool_name(spelled);
    if (strings_find(report->tools, tool) < 0)
        strings_add(report->tools, tool);

    return g_string_chunk_insert_const(report->strings, tool);
}

Finding *report_add(Report *report, const char *tool, const char *file, double line,
                    const char *rule)
{
    /* Written as a negation so that NaN is refused too. */
    if (!*file || !(line >= 1 && line <= G_MAXINT32)) {
        report->without_position++;
        return NULL;
    }

    Finding finding = {
        .tool = g_string_chunk_insert_const(report->strings, tool),
        .file = g_string_chunk_insert_const(report->strings, file),
        .rule = g_string_chunk_insert_const(report->strings, rule),
        .line = (guint32)line,
    };
    g_array_append_val(report->findings, finding);
    return &g_array_index(report->findings, Finding, report->findings->len - 1);
}

void report_add_failure(Report *report, const char *tool, const char *file)
{
    if (!*file)
        return;

    Finding failure = {
        .tool = g_string_chunk_insert_const(report->strings, tool),
        .file = g_string_chunk_insert_const(report->strings, file),
    };
    g_array_append_val(report->failures, failure);
}
