#include "base/json.h"

#include "base/input.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define BLANKS " \t\r\n"
/* A mapped file is given back to the system in aligned blocks of this size, a power of two. */
#define RELEASE_BYTES ((uintptr_t)8 << 20)
/* Whole numbers below this are exact in a double, and are written without a point. */
#define INTEGER_LIMIT 1e15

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
        if (*at == '\\')
            at++;
    }
    return NULL;
}

/* Gives back the whole blocks of a mapped document that end between `from` and `to`. */
static void release_passed(const char *document, const char *from, const char *to)
{
    uintptr_t first = (uintptr_t)from / RELEASE_BYTES * RELEASE_BYTES;
    uintptr_t last = (uintptr_t)to / RELEASE_BYTES * RELEASE_BYTES;
    if (first < (uintptr_t)document)
        first += RELEASE_BYTES;

    if (first < last)
        madvise((void *)first, last - first, MADV_DONTNEED);
}

static bool in_same_block(const char *a, const char *b)
{
    return ((uintptr_t)a ^ (uintptr_t)b) < RELEASE_BYTES;
}

/* Skips an object or array by counting brackets; span_parse checks that they match. */
static const char *skip_container(const char *at, const char *end, const char *mapping)
{
    size_t depth = 0;

    while (at < end) {
        const char *from = at;
        char byte = *at;
        if (byte == '"')
            at = skip_string(at, end);
        else
            at++;
        if (!at)
            return NULL;

        if (mapping && !in_same_block(from, at))
            release_passed(mapping, from, at);

        if (byte == '{' || byte == '[') {
            depth++;
        } else if (byte == '}' || byte == ']') {
            depth--;
            if (depth == 0)
                return at;
        }
    }
    return NULL;
}

/* Skips a number, true, false or null. */
static const char *skip_literal(const char *at, const char *end)
{
    at++;
    while (at < end && !strchr(",]}" BLANKS, *at))
        at++;
    return at;
}

/* `mapping` is the start of a mapped document, or NULL for text in memory. */
static const char *skip_value(const char *at, const char *end, const char *mapping)
{
    if (at >= end)
        return NULL;
    if (*at == '"')
        return skip_string(at, end);
    if (*at == '{' || *at == '[')
        return skip_container(at, end, mapping);
    return skip_literal(at, end);
}

const char *span_skip_value(const char *at, const char *end)
{
    return skip_value(at, end, NULL);
}

static size_t line_of(const char *document, const char *at)
{
    size_t line = 1;
    for (const char *byte = document; byte < at; byte++)
        if (*byte == '\n')
            line++;
    return line;
}

static bool span_of(const char *path, const char *text, size_t length, bool is_mapped,
                    JsonSpan *span, GError **error)
{
    const char *end = text + length;
    const char *start = skip_any(text, end, BLANKS);
    if (start == end || (*start != '{' && *start != '['))
        return fail(error, "%s: not JSON: expected { or [ at the start", path);

    *span = (JsonSpan){.path = path, .document = text, .start = start, .is_mapped = is_mapped};
    span->end = skip_value(start, end, is_mapped ? text : NULL);
    if (!span->end)
        return fail(error, "%s:%zu: the JSON is cut off", path, line_of(text, end - 1));

    const char *after = skip_any(span->end, end, BLANKS);
    if (after != end)
        return fail(error, "%s:%zu: text follows the end of the JSON", path, line_of(text, after));
    return true;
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
    const char *closing_bracket = array.end - 1;
    const char *after_previous = element->end ? element->end : array.start + 1;
    const char *start = skip_any(after_previous, closing_bracket, BLANKS ",:");
    const char *end = skip_value(start, closing_bracket, array.is_mapped ? array.document : NULL);

    if (array.is_mapped && element->start)
        release_passed(array.document, element->start, start);

    /* A value that is cut off is handed on, for span_parse to name the fault. */
    *element = (JsonSpan){.path = array.path,
                          .document = array.document,
                          .start = start,
                          .end = end ? end : closing_bracket,
                          .is_mapped = array.is_mapped};
    return start < closing_bracket;
}

static bool is_quoted_key(JsonSpan span, const char *key, size_t length)
{
    size_t quoted_length = length + 2;
    return (size_t)(span.end - span.start) == quoted_length &&
           memcmp(span.start + 1, key, length) == 0;
}

bool span_member(JsonSpan object, const char *key, JsonSpan *value)
{
    *value = (JsonSpan){0};
    if (*object.start != '{')
        return false;

    size_t length = strlen(key);
    JsonSpan element = {0};
    while (span_next(object, &element)) {
        bool is_wanted = is_quoted_key(element, key, length);
        if (!span_next(object, &element))
            return false;

        if (is_wanted) {
            *value = element;
            return true;
        }
    }
    return false;
}

json_t *span_parse(JsonSpan span, GError **error)
{
    size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_error_t cause;
    json_t *value = json_loadb(span.start, span.end - span.start, flags, &cause);
    if (value)
        return value;

    size_t line = line_of(span.document, span.start) + MAX(cause.line, 1) - 1;
    return fail_null(error, "%s:%zu: malformed JSON: %s", span.path, line, cause.text);
}

json_t *span_parse_member(JsonSpan object, const char *key, GError **error)
{
    JsonSpan value;
    if (!span_member(object, key, &value))
        return json_null();
    return span_parse(value, error);
}

json_t *json_read_file(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;

    size_t length;
    const char *text = input_rest(input, &length, error);
    if (!text)
        return NULL;

    JsonSpan span;
    if (!span_of_document(path, text, length, &span, error))
        return NULL;
    return span_parse(span, error);
}

GString *json_to_text(const json_t *value, size_t flags)
{
    g_autofree char *dumped = json_dumps(value, flags);
    return g_string_append_c(g_string_new(dumped), '\n');
}

static json_t *copy_with_integers(json_t *value)
{
    if (json_is_real(value))
        return json_from_number(json_real_value(value));

    json_t *copy = json_copy(value);
    for (size_t i = 0; i < json_array_size(copy); i++)
        json_array_set_new(copy, i, copy_with_integers(json_array_get(copy, i)));
    for (void *at = json_object_iter(copy); at; at = json_object_iter_next(copy, at))
        json_object_iter_set_new(copy, at, copy_with_integers(json_object_iter_value(at)));
    return copy;
}

GString *json_counts_to_text(const json_t *value, size_t flags)
{
    g_autoptr(json_t) copy = copy_with_integers((json_t *)value);
    return json_to_text(copy, flags);
}

json_t *json_at(const json_t *object, const char *keys)
{
    while (true) {
        size_t length = strcspn(keys, ".");
        json_t *value = json_object_getn(object, keys, length);
        if (keys[length] == '\0')
            return value;

        object = value;
        keys += length + 1;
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
    if (fabs(number) < INTEGER_LIMIT && number == floor(number))
        return json_integer((json_int_t)number);
    return json_real(number);
}

bool json_check_format(const json_t *document, const char *path, const char *format,
                       int newest_version, GError **error)
{
    double version = json_number_at(document, "version");
    if (!g_str_equal(json_text_at(document, "format"), format) || version < 1)
        return fail(error, "%s: not a %s file", path, format);

    if (version > newest_version)
        return fail(error,
                    "%s: has format version %g, and this release reads up to %d; upgrade greenfuzz",
                    path, version, newest_version);
    return true;
}
