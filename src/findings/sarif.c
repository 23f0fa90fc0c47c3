/* SARIF 2.1.0, with the habits of each tool that writes it. */
#include "base/text.h"
#include "findings/readers.h"

#include <string.h>

#define MAX_BASE_CHAIN 32

typedef struct {
    const char *tool;
    json_t *bases;
    GPtrArray *artifacts; /* their locations only: GCC embeds whole source files beside them */
} Run;

static const char *strip_scheme(const char *uri)
{
    if (g_ascii_strncasecmp(uri, "file:", 5) != 0)
        return uri;
    uri += 5;
    if (g_str_has_prefix(uri, "//"))
        uri += g_str_has_prefix(uri, "//localhost/") ? 11 : 2;
    return uri + (uri[0] == '/' && g_ascii_isalpha(uri[1]) && uri[2] == ':');
}

static bool is_absolute(const char *path)
{
    return *path == '/' || (g_ascii_isalpha(path[0]) && path[1] == ':');
}

/* Unlike g_uri_unescape_string, this keeps a stray %, which tools that do not escape write. */
static char *percent_decode(const char *text)
{
    GString *decoded = g_string_new(NULL);
    for (; *text; text++) {
        int byte = *text == '%' && g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])
                       ? 16 * g_ascii_xdigit_value(text[1]) + g_ascii_xdigit_value(text[2])
                       : 0;
        g_string_append_c(decoded, byte ? (char)byte : *text);
        text += byte ? 2 : 0;
    }
    return g_string_free(decoded, false);
}

static char *artifact_path(const Run *run, const json_t *location)
{
    /* With both, the uri is trusted: Clang 19's indices name the wrong artifacts. */
    double index =
        json_is_number(json_at(location, "index")) ? json_number_at(location, "index") : -1;
    if (!*json_text_at(location, "uri") && index >= 0 && index < run->artifacts->len)
        location = run->artifacts->pdata[(size_t)index];
    GString *path = g_string_new(strip_scheme(json_text_at(location, "uri")));
    /* A base that is not defined stands for the project's root. */
    for (int step = 0; step < MAX_BASE_CHAIN && path->len && !is_absolute(path->str); step++) {
        if (!(location = json_object_get(run->bases, json_text_at(location, "uriBaseId"))))
            break;
        const char *base = strip_scheme(json_text_at(location, "uri"));
        if (*base && !g_str_has_suffix(base, "/"))
            g_string_prepend_c(path, '/');
        g_string_prepend(path, base);
    }
    return g_string_free(path, false);
}

static bool is_suppressed(const json_t *result)
{
    const json_t *suppressions = json_at(result, "suppressions");
    for (size_t i = 0; i < json_array_size(suppressions); i++)
        if (!text_in(json_text_at(json_array_get(suppressions, i), "status"),
                     "rejected underReview"))
            return true;
    return false;
}

/* Some converters write it as a string. */
static double start_line(const json_t *place)
{
    double line = json_number_at(place, "region.startLine");
    const char *text = json_text_at(place, "region.startLine");
    return *text ? g_ascii_strtod(text, NULL) : line;
}

static void add_result(Report *report, const Run *run, const json_t *result)
{
    const char *rule = *json_text_at(result, "ruleId") ? json_text_at(result, "ruleId")
                                                       : json_text_at(result, "rule.id");
    bool is_cppcheck = g_str_equal(run->tool, "cppcheck");

    /* Cppcheck puts the primary location last. */
    const json_t *locations = json_at(result, "locations");
    const json_t *place =
        json_at(json_array_get(locations, is_cppcheck ? json_array_size(locations) - 1 : 0),
                "physicalLocation");
    g_autofree char *raw = artifact_path(run, json_at(place, "artifactLocation"));
    g_autofree char *decoded = percent_decode(raw);

    if (is_cppcheck && cppcheck_gave_up(rule))
        report_add_failure(report, run->tool, decoded);
    if (text_in(json_text_at(result, "kind"), "pass informational notApplicable") ||
        g_str_equal(json_text_at(result, "baselineState"), "absent") || is_suppressed(result) ||
        (is_cppcheck && cppcheck_is_noise(rule)))
        return;

    Finding *finding = report_add(report, run->tool, decoded, start_line(place), rule);
    if (finding && !g_str_equal(raw, decoded))
        finding->raw_file = g_string_chunk_insert_const(report->strings, raw);
}

/* A tool's own trouble with a file: a timeout, or code that it could not parse. */
static void add_notification(Report *report, const Run *run, const json_t *notification)
{
    if (!text_in(json_text_at(notification, "level"), "error warning"))
        return;

    const json_t *first = json_array_get(json_at(notification, "locations"), 0);
    g_autofree char *raw = artifact_path(run, json_at(first, "physicalLocation.artifactLocation"));
    g_autofree char *decoded = percent_decode(raw);
    report_add_failure(report, run->tool, decoded);

    /* Semgrep names the file in the message alone. */
    if (first || !g_str_equal(run->tool, "semgrep"))
        return;
    g_autoptr(GRegex) naming = g_regex_new(" (?:on|at line) ([^:\\n]+):", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(naming, json_text_at(notification, "message.text"), 0, &match)) {
        g_autofree char *file = g_match_info_fetch(match, 1);
        report_add_failure(report, run->tool, file);
    }
}

static void add_notifications(Report *report, const Run *run, const json_t *invocations)
{
    for (size_t i = 0; i < json_array_size(invocations); i++) {
        const json_t *list = json_at(json_array_get(invocations, i), "toolExecutionNotifications");
        for (size_t j = 0; j < json_array_size(list); j++)
            add_notification(report, run, json_array_get(list, j));
    }
}

static void release_json(void *value)
{
    json_decref(value);
}

static bool read_run(Report *report, JsonSpan span, GError **error)
{
    JsonSpan tool, driver = {0}, artifacts, results;
    if (!span_member(span, "tool", &tool) || !span_member(tool, "driver", &driver))
        return fail(error, "%s: a run names no tool.driver; only SARIF 2.1.0 is read",
                    report->name);
    g_autoptr(json_t) name = span_parse_member(driver, "name", error);
    g_autoptr(json_t) bases = name ? span_parse_member(span, "originalUriBaseIds", error) : NULL;
    g_autoptr(json_t) invocations = bases ? span_parse_member(span, "invocations", error) : NULL;
    if (!invocations)
        return false;
    const char *spelled = json_is_string(name) ? json_string_value(name) : "";
    JsonSpan result = {0};
    /* GCC calls a run with findings unsuccessful, so only a failure with no results counts. */
    if (!span_member(span, "results", &results) || !span_is_array(results) ||
        (json_is_false(json_at(json_array_get(invocations, 0), "executionSuccessful")) &&
         !span_next(results, &result)))
        return fail(
            error,
            "%s: the run of %s failed or did not take place, so it has no results; run it again",
            report->name, spelled);

    g_autoptr(GPtrArray) locations = g_ptr_array_new_with_free_func(release_json);
    span_member(span, "artifacts", &artifacts);
    for (JsonSpan artifact = {0}; span_is_array(artifacts) && span_next(artifacts, &artifact);) {
        json_t *location = span_parse_member(artifact, "location", error);
        if (!location)
            return false;
        g_ptr_array_add(locations, location);
    }
    Run run = {report_add_tool(report, spelled), bases, locations};
    add_notifications(report, &run, invocations);
    for (result = (JsonSpan){0}; span_next(results, &result);) {
        g_autoptr(json_t) value = span_parse(result, error);
        if (!value)
            return false;
        add_result(report, &run, value);
    }
    return true;
}

bool sarif_read(Report *report, JsonSpan document, GError **error)
{
    JsonSpan runs;
    span_member(document, "runs", &runs);
    for (JsonSpan run = {0}; span_is_array(runs) && span_next(runs, &run);)
        if (!read_run(report, run, error))
            return false;
    return report->tools->len ||
           fail(error, "%s: holds no run; did the analyzer fail?", report->name);
}
