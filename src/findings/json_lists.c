/* The JSON of Infer, CodeChecker and Semgrep: each is one flat list of findings. */
#include "base/text.h"
#include "findings/readers.h"

typedef struct {
    const char *tool, *file, *line, *rule;
    bool (*is_dismissed)(const json_t *finding);
} Layout;

static bool read_list(Report *report, JsonSpan list, const Layout *layout, GError **error)
{
    if (!span_is_array(list))
        return fail(error, "%s: holds no list of findings; did %s fail?", report->name,
                    layout->tool);
    const char *tool = report_add_tool(report, layout->tool);
    for (JsonSpan element = {0}; span_next(list, &element);) {
        g_autoptr(json_t) finding = span_parse(element, error);
        if (!finding)
            return false;
        if (!layout->is_dismissed(finding))
            report_add(report, tool, json_text_at(finding, layout->file),
                       json_number_at(finding, layout->line), json_text_at(finding, layout->rule));
    }
    return true;
}

static bool infer_dismissed(const json_t *finding)
{
    return json_is_true(json_at(finding, "suppressed")) ||
           *json_text_at(finding, "censored_reason");
}

bool infer_read(Report *report, JsonSpan document, GError **error)
{
    return read_list(report, document,
                     &(Layout){"infer", "file", "line", "bug_type", infer_dismissed}, error);
}

static bool codechecker_dismissed(const json_t *finding)
{
    return text_in(json_text_at(finding, "review_status"), "false_positive intentional suppress");
}

bool codechecker_read(Report *report, JsonSpan document, GError **error)
{
    JsonSpan reports;
    span_member(document, "reports", &reports);
    return read_list(
        report, reports,
        &(Layout){"codechecker", "file.path", "line", "checker_name", codechecker_dismissed},
        error);
}

static bool semgrep_dismissed(const json_t *finding)
{
    return json_is_true(json_at(finding, "extra.is_ignored"));
}

/* Semgrep passes over large files, and those that its ignore list names. */
static bool read_semgrep_paths(Report *report, JsonSpan document, GError **error)
{
    g_autoptr(json_t) paths = span_parse_member(document, "paths", error);
    const json_t *scanned = json_at(paths, "scanned"), *skipped = json_at(paths, "skipped");

    for (size_t i = 0; i < json_array_size(scanned); i++)
        if (json_is_string(json_array_get(scanned, i)))
            strings_add(report->scanned, json_string_value(json_array_get(scanned, i)));
    for (size_t i = 0; i < json_array_size(skipped); i++)
        report_add_failure(report, "semgrep", json_text_at(json_array_get(skipped, i), "path"));

    if (json_is_array(scanned) && !report->scanned->len && !report->findings->len)
        return fail(error, "%s: Semgrep scanned no file; check its rules and its ignore list",
                    report->name);
    return paths != NULL;
}

bool semgrep_read(Report *report, JsonSpan document, GError **error)
{
    JsonSpan results;
    span_member(document, "results", &results);
    g_autoptr(json_t) errors = span_parse_member(document, "errors", error);
    if (!errors ||
        !read_list(report, results,
                   &(Layout){"semgrep", "path", "start.line", "check_id", semgrep_dismissed},
                   error))
        return false;

    /* A timeout or a syntax error in one file is only a warning to Semgrep. */
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *entry = json_array_get(errors, i);
        const char *path = json_text_at(entry, "path");
        report_add_failure(report, "semgrep", path);
        if (!*path && !report->findings->len && g_str_equal(json_text_at(entry, "level"), "error"))
            return fail(error, "%s: Semgrep failed: %.200s", report->name,
                        json_text_at(entry, "message"));
    }

    return read_semgrep_paths(report, document, error);
}
