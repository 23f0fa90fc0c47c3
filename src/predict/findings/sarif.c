/* SARIF 2.1.0, with the habits of each tool that writes it. */
#include "base/text.h"
#include "predict/findings/readers.h"

#include <string.h>

/* Bases can refer to one another in a circle, so we follow at most this many. */
#define MAX_BASE_CHAIN 32

typedef struct {
    const char *tool;
    json_t *bases;        /* its originalUriBaseIds */
    GPtrArray *artifacts; /* their locations only: GCC embeds whole source files beside them */
} Run;

static bool starts_with_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':';
}

static bool is_absolute(const char *path)
{
    return *path == '/' || starts_with_drive(path);
}

static const char *strip_scheme(const char *uri)
{
    if (g_ascii_strncasecmp(uri, "file:", strlen("file:")) != 0)
        return uri;

    const char *path = uri + strlen("file:");
    if (g_str_has_prefix(path, "//localhost/"))
        path += strlen("//localhost");
    else if (g_str_has_prefix(path, "//"))
        path += strlen("//");

    /* file:///C:/a.c means C:/a.c. */
    if (*path == '/' && starts_with_drive(path + 1))
        path++;
    return path;
}

/* The byte that a %XX at the start of `text` stands for, or 0. */
static int escaped_byte(const char *text)
{
    if (text[0] != '%' || !g_ascii_isxdigit(text[1]) || !g_ascii_isxdigit(text[2]))
        return 0;
    return 16 * g_ascii_xdigit_value(text[1]) + g_ascii_xdigit_value(text[2]);
}

/* Unlike g_uri_unescape_string, this keeps a stray %, which tools that do not escape write. */
static char *percent_decode(const char *text)
{
    GString *decoded = g_string_new(NULL);

    while (*text) {
        int byte = escaped_byte(text);
        if (byte) {
            g_string_append_c(decoded, (char)byte);
            text += strlen("%XX");
        } else {
            g_string_append_c(decoded, *text);
            text++;
        }
    }
    return g_string_free(decoded, false);
}

/* A location has a uri, or an index into the run's artifacts. With both, the uri is trusted:
 * Clang 19's indices name the wrong artifacts. */
static const json_t *follow_index(const Run *run, const json_t *location)
{
    if (*json_text_at(location, "uri") || !json_is_number(json_at(location, "index")))
        return location;

    double index = json_number_at(location, "index");
    if (index >= 0 && index < run->artifacts->len)
        return run->artifacts->pdata[(size_t)index];
    return location;
}

/* The path of a location, with its chain of bases in front and not yet percent-decoded. */
static char *artifact_path(const Run *run, const json_t *location)
{
    location = follow_index(run, location);
    GString *path = g_string_new(strip_scheme(json_text_at(location, "uri")));

    for (int step = 0; step < MAX_BASE_CHAIN && path->len && !is_absolute(path->str); step++) {
        /* A base that is not defined stands for the project's root. */
        location = json_object_get(run->bases, json_text_at(location, "uriBaseId"));
        if (!location)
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

    for (size_t i = 0; i < json_array_size(suppressions); i++) {
        const char *status = json_text_at(json_array_get(suppressions, i), "status");
        if (!text_is_one_of(status, "rejected underReview"))
            return true;
    }
    return false;
}

/* A result can also say that a check passed, or that an earlier finding is gone. */
static bool is_dismissed(const json_t *result)
{
    return text_is_one_of(json_text_at(result, "kind"), "pass informational notApplicable") ||
           g_str_equal(json_text_at(result, "baselineState"), "absent") || is_suppressed(result);
}

/* Some converters write it as a string. */
static double start_line(const json_t *place)
{
    const char *text = json_text_at(place, "region.startLine");
    if (*text)
        return g_ascii_strtod(text, NULL);
    return json_number_at(place, "region.startLine");
}

static const char *rule_id(const json_t *result)
{
    const char *id = json_text_at(result, "ruleId");
    if (*id)
        return id;
    return json_text_at(result, "rule.id");
}

static void add_result(Report *report, const Run *run, const json_t *result)
{
    const char *rule = rule_id(result);
    bool is_cppcheck = g_str_equal(run->tool, "cppcheck");

    /* Cppcheck puts the primary location last. */
    const json_t *locations = json_at(result, "locations");
    size_t primary = is_cppcheck ? json_array_size(locations) - 1 : 0;
    const json_t *place = json_at(json_array_get(locations, primary), "physicalLocation");
    g_autofree char *raw = artifact_path(run, json_at(place, "artifactLocation"));
    g_autofree char *decoded = percent_decode(raw);

    if (is_cppcheck && cppcheck_gave_up(rule))
        report_add_failure(report, run->tool, decoded);
    if (is_dismissed(result) || (is_cppcheck && cppcheck_is_noise(rule)))
        return;

    Finding *finding = report_add(report, run->tool, decoded, start_line(place), rule);
    if (finding && !g_str_equal(raw, decoded))
        finding->raw_file = g_string_chunk_insert_const(report->strings, raw);
}

static void add_failure_in_message(Report *report, const Run *run, const char *message)
{
    g_autoptr(GRegex) file_pattern =
        g_regex_new(" (?:on|at line) ([^:\\n]+):", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(file_pattern, message, 0, &match))
        return;

    g_autofree char *file = g_match_info_fetch(match, 1);
    report_add_failure(report, run->tool, file);
}

/* A tool's own trouble with a file: a timeout, or code that it could not parse. */
static void add_notification(Report *report, const Run *run, const json_t *notification)
{
    if (!text_is_one_of(json_text_at(notification, "level"), "error warning"))
        return;

    const json_t *first = json_array_get(json_at(notification, "locations"), 0);
    g_autofree char *raw = artifact_path(run, json_at(first, "physicalLocation.artifactLocation"));
    g_autofree char *decoded = percent_decode(raw);
    report_add_failure(report, run->tool, decoded);

    /* Semgrep names the file in the message alone. */
    if (!first && g_str_equal(run->tool, "semgrep"))
        add_failure_in_message(report, run, json_text_at(notification, "message.text"));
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

/* Returns the parsed location of each of the run's artifacts. */
static GPtrArray *read_artifacts(JsonSpan run_span, GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new_with_free_func(release_json);
    JsonSpan artifacts;
    span_member(run_span, "artifacts", &artifacts);
    if (!span_is_array(artifacts))
        return g_steal_pointer(&locations);

    JsonSpan artifact = {0};
    while (span_next(artifacts, &artifact)) {
        json_t *location = span_parse_member(artifact, "location", error);
        if (!location)
            return NULL;
        g_ptr_array_add(locations, location);
    }
    return g_steal_pointer(&locations);
}

static bool read_results(Report *report, const Run *run, JsonSpan results, GError **error)
{
    JsonSpan element = {0};
    while (span_next(results, &element)) {
        g_autoptr(json_t) result = span_parse(element, error);
        if (!result)
            return false;
        add_result(report, run, result);
    }
    return true;
}

/* GCC calls a run with findings unsuccessful, so only a failure with no results counts. */
static bool run_failed(JsonSpan results, const json_t *invocations)
{
    if (!span_is_array(results))
        return true;
    if (!json_is_false(json_at(json_array_get(invocations, 0), "executionSuccessful")))
        return false;

    JsonSpan first = {0};
    return !span_next(results, &first);
}

static bool find_driver(JsonSpan run_span, JsonSpan *driver)
{
    JsonSpan tool;
    if (!span_member(run_span, "tool", &tool))
        return false;
    return span_member(tool, "driver", driver);
}

static bool read_run(Report *report, JsonSpan run_span, GError **error)
{
    JsonSpan driver;
    if (!find_driver(run_span, &driver))
        return fail(error, "%s: a run names no tool.driver; only SARIF 2.1.0 is read",
                    report->name);

    g_autoptr(json_t) name = span_parse_member(driver, "name", error);
    if (!name)
        return false;
    g_autoptr(json_t) bases = span_parse_member(run_span, "originalUriBaseIds", error);
    if (!bases)
        return false;
    g_autoptr(json_t) invocations = span_parse_member(run_span, "invocations", error);
    if (!invocations)
        return false;

    const char *spelled = json_is_string(name) ? json_string_value(name) : "";
    JsonSpan results;
    span_member(run_span, "results", &results);
    if (run_failed(results, invocations))
        return fail(
            error,
            "%s: the run of %s failed or did not take place, so it has no results; run it again",
            report->name, spelled);

    g_autoptr(GPtrArray) artifacts = read_artifacts(run_span, error);
    if (!artifacts)
        return false;

    Run run = {.tool = report_add_tool(report, spelled), .bases = bases, .artifacts = artifacts};
    add_notifications(report, &run, invocations);
    return read_results(report, &run, results, error);
}

bool sarif_read(Report *report, JsonSpan document, GError **error)
{
    JsonSpan runs;
    span_member(document, "runs", &runs);

    JsonSpan run = {0};
    while (span_is_array(runs) && span_next(runs, &run))
        if (!read_run(report, run, error))
            return false;

    if (report->tools->len == 0)
        return fail(error, "%s: holds no run; did the analyzer fail?", report->name);
    return true;
}
