/* Reads the JSON of llvm-cov export. */
#include "base/json.h"
#include "predict/advice/coverage_points.h"

#include <string.h>

bool llvm_cov_recognise(const Input *input)
{
    size_t length;
    const char *head = input_head(input, &length);
    if (head[strspn(head, " \t\r\n")] != '{')
        return false;

    /* The type may come last, beyond the head; the list "data" then opens the file. */
    return strstr(head, "llvm.coverage.json.export") ||
           g_regex_match_simple("^\\s*\\{\\s*\"data\"\\s*:", head, G_REGEX_RAW, 0);
}

static bool read_function(CoveragePoints *points, JsonSpan span, const char *path, GError **error)
{
    g_autoptr(json_t) function = span_parse(span, error);
    if (!function)
        return false;
    if (!json_is_number(json_at(function, "count")))
        return fail(error, "%s: the \"count\" of '%.60s' is no number; run llvm-cov export again",
                    path, json_text_at(function, "name"));

    /* The first region is the body, and the first file holds it. */
    const json_t *body = json_array_get(json_at(function, "regions"), 0);
    const char *file = json_string_value(json_array_get(json_at(function, "filenames"), 0));

    CoveragePoint point = {
        .file = file ? file : "",
        .function = json_text_at(function, "name"),
        .line = (unsigned)CLAMP(json_number_value(json_array_get(body, 0)), 0, G_MAXINT),
        .is_reached = json_number_at(function, "count") != 0,
    };
    coverage_points_add(points, point);
    return true;
}

static bool read_export(CoveragePoints *points, JsonSpan export, const char *path, GError **error)
{
    JsonSpan functions;
    if (!span_member(export, "functions", &functions) || !span_is_array(functions))
        return fail(error,
                    "%s: lists no functions; run llvm-cov export without -summary-only and "
                    "-skip-functions",
                    path);

    JsonSpan function = {0};
    while (span_next(functions, &function))
        if (!read_function(points, function, path, error))
            return false;
    return true;
}

/* These files are large, so they are mapped where that is possible. */
static bool open_document(Input *input, JsonSpan *document, GError **error)
{
    size_t length;
    const char *mapped = input_map(input, &length);
    if (mapped)
        return span_of_mapping(input_path(input), mapped, length, document, error);

    const char *text = input_rest(input, &length, error);
    if (!text)
        return false;
    return span_of_document(input_path(input), text, length, document, error);
}

bool llvm_cov_read(CoveragePoints *points, Input *input, GError **error)
{
    JsonSpan document;
    if (!open_document(input, &document, error))
        return false;

    const char *path = input_path(input);
    JsonSpan exports;
    if (!span_member(document, "data", &exports) || !span_is_array(exports))
        return fail(error, "%s: has no list \"data\", so it is not from llvm-cov export", path);

    JsonSpan export = {0};
    while (span_next(exports, &export))
        if (!read_export(points, export, path, error))
            return false;
    return true;
}
