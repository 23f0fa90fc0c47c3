/* The JSON of Infer, CodeChecker and Semgrep: each is one flat list of findings. */
#include "base/text.h"
#include "predict/findings/readers.h"

/* Where a tool keeps the parts of a finding, as keys for json_at. */
typedef struct {
    const char *tool;
    const char *file_key, *line_key, *rule_key;
    bool (*is_dismissed)(const json_t *finding);
} Layout;

static bool read_list(Report *report, JsonSpan list, const Layout *layout, GError **error)
{
    if (!span_is_array(list))
        return fail(error, "%s: holds no list of findings; did %s fail?", report->name,
                    layout->tool);

    const char *tool = report_add_tool(report, layout->tool);
    JsonSpan element = {0};
    while (span_next(list, &element)) {
        g_autoptr(json_t) finding = span_parse(element, error);
        if (!finding)
            return false;

        if (!layout->is_dismissed(finding))
            report_add(report, tool, json_text_at(finding, layout->file_key),
                       json_number_at(finding, layout->line_key),
                       json_text_at(finding, layout->rule_key));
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
    static const Layout layout = {
        .tool = "infer",
        .file_key = "file",
        .line_key = "line",
        .rule_key = "bug_type",
        .is_dismissed = infer_dismissed,
    };

    return read_list(report, document, &layout, error);
}

static bool codechecker_dismissed(const json_t *finding)
{
    return text_is_one_of(json_text_at(finding, "review_status"),
                          "false_positive intentional suppress");
}

bool codechecker_read(Report *report, JsonSpan document, GError **error)
{
    static const Layout layout = {
        .tool = "codechecker",
        .file_key = "file.path",
        .line_key = "line",
        .rule_key = "checker_name",
        .is_dismissed = codechecker_dismissed,
    };

    JsonSpan reports;
    span_member(document, "reports", &reports);
    return read_list(report, reports, &layout, error);
}

static bool semgrep_dismissed(const json_t *finding)
{
    return json_is_true(json_at(finding, "extra.is_ignored"));
}

/* A timeout or a syntax error in one file is only a warning to Semgrep. The run as a whole failed
 * when there is an error that names no file, and no finding. */
static bool read_semgrep_errors(Report *report, const json_t *errors, GError **error)
{
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *entry = json_array_get(errors, i);
        const char *path = json_text_at(entry, "path");
        bool is_error = g_str_equal(json_text_at(entry, "level"), "error");

        if (*path)
            report_add_failure(report, "semgrep", path);
        else if (is_error && report->findings->len == 0)
            return fail(error, "%s: Semgrep failed: %.200s", report->name,
                        json_text_at(entry, "message"));
    }
    return true;
}

/* Semgrep passes over large files, and those that its ignore list names. */
static bool read_semgrep_paths(Report *report, JsonSpan document, GError **error)
{
    g_autoptr(json_t) paths = span_parse_member(document, "paths", error);
    if (!paths)
        return false;

    const json_t *scanned = json_at(paths, "scanned");
    for (size_t i = 0; i < json_array_size(scanned); i++) {
        const json_t *path = json_array_get(scanned, i);
        if (json_is_string(path))
            strings_add(report->scanned, json_string_value(path));
    }

    const json_t *skipped = json_at(paths, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++)
        report_add_failure(report, "semgrep", json_text_at(json_array_get(skipped, i), "path"));

    if (json_is_array(scanned) && report->scanned->len == 0 && report->findings->len == 0)
        return fail(error, "%s: Semgrep scanned no file; check its rules and its ignore list",
                    report->name);
    return true;
}

bool semgrep_read(Report *report, JsonSpan document, GError **error)
{
    static const Layout layout = {
        .tool = "semgrep",
        .file_key = "path",
        .line_key = "start.line",
        .rule_key = "check_id",
        .is_dismissed = semgrep_dismissed,
    };

    JsonSpan results;
    span_member(document, "results", &results);
    g_autoptr(json_t) errors = span_parse_member(document, "errors", error);
    if (!errors)
        return false;

    if (!read_list(report, results, &layout, error))
        return false;
    if (!read_semgrep_errors(report, errors, error))
        return false;
    return read_semgrep_paths(report, document, error);
}
