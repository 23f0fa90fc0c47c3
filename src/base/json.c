#include "base/json.h"

#include "base/input.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define RELEASE_BYTES ((uintptr_t)8 << 20)

static const char *skip_any(const char *at, const char *end, const char *characters)
{
    while (at < end && *at && strchr(characters, *at))
        at++;
    return at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\';
    }
    return NULL;
}

/* Gives back the whole stretches of RELEASE_BYTES that end between `from` and `to`. */
static void release_passed(const char *document, const char *from, const char *to)
{
    uintptr_t first = (uintptr_t)from / RELEASE_BYTES * RELEASE_BYTES,
              last = (uintptr_t)to / RELEASE_BYTES * RELEASE_BYTES;
    first += first < (uintptr_t)document ? RELEASE_BYTES : 0;
    if (first < last)
        madvise((void *)first, last - first, MADV_DONTNEED);
}

/* `mapping` is NULL for text in memory. */
static const char *skip_value(const char *at, const char *end, const char *mapping)
{
    if (at >= end)
        return NULL;
    if (*at == '"')
        return skip_string(at, end);
    if (*at != '{' && *at != '[') {
        do
            at++;
        while (at < end && !strchr(",]} \t\r\n", *at));
        return at;
    }
    for (size_t depth = 0; at && at < end;) {
        const char *from = at;
        char c = *at;
        at = c == '"' ? skip_string(at, end) : at + 1;
        if (mapping && at && ((uintptr_t)from ^ (uintptr_t)at) >= RELEASE_BYTES)
            release_passed(mapping, from, at);
        if (c == '{' || c == '[')
            depth++;
        else if ((c == '}' || c == ']') && --depth == 0)
            return at;
    }
    return NULL;
}

const char *span_skip_value(const char *at, const char *end)
{
    return skip_value(at, end, NULL);
}

static size_t line_of(const char *document, const char *at)
{
    size_t line = 1;
    for (; document < at; document++)
        line += *document == '\n';
    return line;
}

static bool span_of(const char *path, const char *text, size_t length, bool is_mapped,
                    JsonSpan *span, GError **error)
{
    const char *end = text + length, *start = skip_any(text, end, " \t\r\n");
    if (start == end || (*start != '{' && *start != '['))
        return fail(error, "%s: not JSON: expected { or [ at the start", path);
    *span =
        (JsonSpan){path, text, start, skip_value(start, end, is_mapped ? text : NULL), is_mapped};
    if (!span->end)
        return fail(error, "%s:%zu: the JSON is cut off", path, line_of(text, end - 1));
    const char *after = skip_any(span->end, end, " \t\r\n");
    return after == end ||
           fail(error, "%s:%zu: text follows the end of the JSON", path, line_of(text, after));
}

bool span_of_document(const char *path, const char *text, size_t length, JsonSpan *span,
                      GError **error)
{
    return span_of(path, text, length, false, span, error);
}

bool span_of_mapping(const char *path, const char *text, size_t length, JsonSpan *span,
                     GError **error)
{
    return span_of(path, text, length, true, span, error);
}

bool span_is_array(JsonSpan span)
{
    return span.start && *span.start == '[';
}

/* In an object this steps through keys and values alike. */
bool span_next(JsonSpan array, JsonSpan *element)
{
    const char *last = array.end - 1;
    const char *start = skip_any(element->end ? element->end : array.start + 1, last, " \t\r\n,:");
    const char *end = skip_value(start, last, array.is_mapped ? array.document : NULL);
    if (array.is_mapped && element->start)
        release_passed(array.document, element->start, start);
    /* A value that is cut off is handed on, for span_parse to name the fault. */
    *element = (JsonSpan){array.path, array.document, start, end ? end : last, array.is_mapped};
    return start < last;
}

bool span_member(JsonSpan object, const char *key, JsonSpan *value)
{
    size_t length = strlen(key);
    *value = (JsonSpan){0};
    while (*object.start == '{' && span_next(object, value)) {
        bool found = (size_t)(value->end - value->start) == length + 2 &&
                     memcmp(value->start + 1, key, length) == 0;
        if (!span_next(object, value))
            break;
        if (found)
            return true;
    }
    *value = (JsonSpan){0};
    return false;
}

json_t *span_parse(JsonSpan span, GError **error)
{
    json_error_t cause;
    json_t *value = json_loadb(span.start, span.end - span.start,
                               JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &cause);
    return value
               ? value
               : fail_null(error, "%s:%zu: malformed JSON: %s", span.path,
                           line_of(span.document, span.start) + MAX(cause.line, 1) - 1, cause.text);
}

json_t *span_parse_member(JsonSpan object, const char *key, GError **error)
{
    JsonSpan value;
    return span_member(object, key, &value) ? span_parse(value, error) : json_null();
}

json_t *json_read_file(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    size_t length;
    const char *text = input ? input_rest(input, &length, error) : NULL;
    JsonSpan span;
    return text && span_of_document(path, text, length, &span, error) ? span_parse(span, error)
                                                                      : NULL;
}

GString *json_to_text(const json_t *value, size_t flags)
{
    g_autofree char *dumped = json_dumps(value, flags);
    return g_string_append_c(g_string_new(dumped), '\n');
}

json_t *json_at(const json_t *object, const char *keys)
{
    for (;; keys++) {
        size_t length = strcspn(keys, ".");
        json_t *value = json_object_getn(object, keys, length);
        if (!*(keys += length))
            return value;
        object = value;
    }
}

const char *json_text_at(const json_t *object, const char *keys)
{
    const char *text = json_string_value(json_at(object, keys));
    return text ? text : "";
}

double json_number_at(const json_t *object, const char *keys)
{
    return json_number_value(json_at(object, keys));
}

json_t *json_from_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_from_number(double number)
{
    if (!isfinite(number))
        return json_null();
    return fabs(number) < 1e15 && number == floor(number) ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

bool json_check_format(const json_t *document, const char *path, const char *format,
                       int newest_version, GError **error)
{
    double version = json_number_at(document, "version");
    if (!g_str_equal(json_text_at(document, "format"), format) || version < 1)
        return fail(error, "%s: not a %s file", path, format);
    return version <= newest_version ||
           fail(error,
                "%s: has format version %g, and this release reads up to %d; upgrade greenfuzz",
                path, version, newest_version);
}
