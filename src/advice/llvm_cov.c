/* The JSON of llvm-cov export. */
#include "advice/sightings.h"
#include "base/json.h"

#include <string.h>

bool llvm_cov_recognise(const Input *input)
{
    size_t length;
    const char *head = input_head(input, &length);
    return head[strspn(head, " \t\r\n")] == '{' &&
           (strstr(head, "llvm.coverage.json.export") ||
            g_regex_match_simple("^\\s*\\{\\s*\"data\"\\s*:", head, G_REGEX_RAW, 0));
}

static bool read_function(Sightings *sightings, JsonSpan span, GError **error)
{
    g_autoptr(json_t) function = span_parse(span, error);
    if (!function)
        return false;

    /* The first region is the body, and the first file holds it. */
    const json_t *body = json_array_get(json_at(function, "regions"), 0);
    const char *file = json_string_value(json_array_get(json_at(function, "filenames"), 0));
    sightings_add(sightings,
                  (Sighting){.file = file ? file : "",
                             .function = json_text_at(function, "name"),
                             .line = (unsigned)json_integer_value(json_array_get(body, 0)),
                             .is_reached = json_number_at(function, "count") != 0});
    return true;
}

bool llvm_cov_read(Sightings *sightings, Input *input, GError **error)
{
    const char *path = input_path(input);
    size_t length;
    const char *mapped = input_map(input, &length);
    const char *text = mapped ? mapped : input_rest(input, &length, error);
    JsonSpan document, exports;
    if (!text ||
        !(mapped ? span_of_mapping : span_of_document)(path, text, length, &document, error))
        return false;
    if (!span_member(document, "data", &exports) || !span_is_array(exports))
        return fail(error, "%s: has no list \"data\", so it is not from llvm-cov export", path);

    for (JsonSpan export = {0}; span_next(exports, &export);) {
        JsonSpan functions;
        if (!span_member(export, "functions", &functions) || !span_is_array(functions))
            return fail(error,
                        "%s: lists no functions; run llvm-cov export without -summary-only and "
                        "-skip-functions",
                        path);

        for (JsonSpan function = {0}; span_next(functions, &function);)
            if (!read_function(sightings, function, error))
                return false;
    }
    return true;
}
