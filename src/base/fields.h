/* Reads and writes a struct as a JSON object, by a table of its members. So a key is spelt once,
 * and the compiler checks the member that it stands for. */
#pragma once

#include "base/json.h"

#include <stddef.h>

typedef enum {
    FIELD_END,
    FIELD_NUMBER, /* double */
    FIELD_COUNT,  /* size_t */
    FIELD_FLAG,   /* bool */
    FIELD_TEXT,   /* an owned string, never NULL */
    FIELD_WORD,   /* an enum, written as one of `words` */
    FIELD_LIST,   /* a GPtrArray of strings, or of structs that have `fields` */
    FIELD_PART,   /* a struct with `fields`; without a key, these stand among the outer ones */
    FIELD_CUSTOM
} FieldType;

/* How NaN, "" and an empty list are written. */
typedef enum {
    EMPTY_KEPT,
    EMPTY_NULL,
    EMPTY_LEFT_OUT
} EmptyForm;

typedef struct Field {
    const char *key;
    FieldType type;
    EmptyForm empty;
    size_t offset;
    const char *const *words;   /* ends in NULL */
    const struct Field *fields; /* ends in FIELDS_END */
    void *(*create)(void);      /* a list's next struct */
    json_t *(*write)(const void *member);
    void (*read)(const json_t *value, void *member);
} Field;

#define FIELD_TYPE_OF(member)                                                                      \
    _Generic((member), double: FIELD_NUMBER, size_t: FIELD_COUNT, bool: FIELD_FLAG,               \
        char *: FIELD_TEXT, unsigned: FIELD_WORD, GPtrArray *: FIELD_LIST, default: FIELD_PART)

/* Further arguments are initializers of the Field. */
#define FIELD_AS(name, Struct, member, ...)                                                        \
    {                                                                                              \
        .key = (name), .type = FIELD_TYPE_OF(((Struct *)NULL)->member),                            \
        .offset = offsetof(Struct, member), __VA_ARGS__                                            \
    }
#define FIELD(Struct, member, ...) FIELD_AS(#member, Struct, member, __VA_ARGS__)
#define FIELD_BY(name, Struct, member, writer, reader)                                             \
    {                                                                                              \
        .key = (name), .type = FIELD_CUSTOM, .offset = offsetof(Struct, member),                   \
        .write = (writer), .read = (reader)                                                        \
    }
#define FIELDS_END                                                                                 \
    {                                                                                              \
        .type = FIELD_END                                                                          \
    }

json_t *fields_write(const Field *fields, const void *record);
/* A member whose key is absent or null keeps its value. `path` is for the error. */
bool fields_read(const Field *fields, const json_t *object, void *record, const char *path,
                 GError **error);
