/* JSON through jansson, one piece at a time: its tree takes up to 12 times the input, so a large
 * document is first cut into spans, and only a span is ever parsed. */
#pragma once

#include "base/error.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The text of one JSON value, not yet parsed. */
typedef struct {
    const char *path;
    const char *document; /* for line numbers */
    const char *start, *end;
    bool is_mapped; /* from a file, so that pages can be given back once they are passed */
} JsonSpan;

/* Checks that `text` is one object or array, closed and with nothing after it. */
bool span_of_document(const char *path, const char *text, size_t length, JsonSpan *span,
                      GError **error);
/* The same for a read-only mapping of a file, of which little then stays in memory. */
bool span_of_mapping(const char *path, const char *text, size_t length, JsonSpan *span,
                     GError **error);
/* The end of the value that starts at `at`, or NULL when it is cut off. */
const char *span_skip_value(const char *at, const char *end);
bool span_is_array(JsonSpan span);
/* False when `object` is no object or lacks the key. */
bool span_member(JsonSpan object, const char *key, JsonSpan *value);
/* Steps through an array; start with a zeroed `element`. */
bool span_next(JsonSpan array, JsonSpan *element);
json_t *span_parse(JsonSpan span, GError **error);
/* The parsed member, JSON null when there is none, NULL on a syntax error. */
json_t *span_parse_member(JsonSpan object, const char *key, GError **error);

json_t *json_read_file(const char *path, GError **error);
/* With a line end. `flags` are those of json_dumps. */
GString *json_to_text(const json_t *value, size_t flags);
/* The same, with 4 for 4.0. All numbers are read as reals, and counts must not come out so. */
GString *json_counts_to_text(const json_t *value, size_t flags);
/* Follows keys joined by dots. Absent things give NULL, "" and 0. */
json_t *json_at(const json_t *object, const char *keys);
const char *json_text_at(const json_t *object, const char *keys);
double json_number_at(const json_t *object, const char *keys);
/* Unlike json_string and json_real, these take any bytes and give null for NaN. */
json_t *json_from_text(const char *text);
json_t *json_from_number(double number);
/* Checks the "format" and "version" that every stored document of ours begins with. */
bool json_check_format(const json_t *document, const char *path, const char *format,
                       int newest_version, GError **error);
