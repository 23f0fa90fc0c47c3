#include "base/fields.h"

#include "base/text.h"

#include <math.h>

/* Up to here a double holds every whole number. */
#define LARGEST_COUNT 0x1p53

static json_t *write_list(const Field *field, const GPtrArray *items)
{
    json_t *list = json_array();

    for (guint i = 0; i < items->len; i++) {
        const void *item = items->pdata[i];
        json_array_append_new(list, field->fields ? fields_write(field->fields, item)
                                                  : json_from_text(item));
    }
    return list;
}

static json_t *write_member(const Field *field, const void *member)
{
    switch (field->type) {
    case FIELD_NUMBER:
        return json_from_number(*(const double *)member);
    case FIELD_COUNT:
        return json_from_number((double)*(const size_t *)member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_TEXT:
        return json_from_text(*(char *const *)member);
    case FIELD_WORD:
        return json_string(field->words[*(const unsigned *)member]);
    case FIELD_LIST:
        return write_list(field, *(GPtrArray *const *)member);
    case FIELD_PART:
        return fields_write(field->fields, member);
    default:
        return field->write(member);
    }
}

static bool is_empty(const json_t *value)
{
    if (json_is_string(value))
        return json_string_length(value) == 0;
    if (json_is_array(value))
        return json_array_size(value) == 0;
    return json_is_null(value);
}

json_t *fields_write(const Field *fields, const void *record)
{
    json_t *object = json_object();

    for (const Field *field = fields; field->type != FIELD_END; field++) {
        g_autoptr(json_t) value = write_member(field, (const char *)record + field->offset);

        if (!field->key)
            json_object_update(object, value);
        else if (field->empty == EMPTY_KEPT || !is_empty(value))
            json_object_set(object, field->key, value);
        else if (field->empty == EMPTY_NULL)
            json_object_set_new(object, field->key, json_null());
    }
    return object;
}

/* Its position among the field's words, or -1. */
static int find_word(const Field *field, const json_t *value)
{
    for (int i = 0; field->words[i]; i++)
        if (g_strcmp0(field->words[i], json_string_value(value)) == 0)
            return i;
    return -1;
}

static bool is_list_for(const Field *field, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_typeof(json_array_get(value, i)) != (field->fields ? JSON_OBJECT : JSON_STRING))
            return false;
    return json_is_array(value);
}

static bool has_right_type(const Field *field, const json_t *value)
{
    double number = json_number_value(value);

    switch (field->type) {
    case FIELD_NUMBER:
        return json_is_number(value);
    case FIELD_COUNT:
        return json_is_number(value) && number >= 0 && number <= LARGEST_COUNT;
    case FIELD_FLAG:
        return json_is_boolean(value);
    case FIELD_TEXT:
        return json_is_string(value);
    case FIELD_WORD:
        return find_word(field, value) >= 0;
    case FIELD_LIST:
        return is_list_for(field, value);
    case FIELD_PART:
        return json_is_object(value);
    default:
        return true;
    }
}

static bool read_list(const Field *field, const json_t *list, GPtrArray *items, const char *path,
                      GError **error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *value = json_array_get(list, i);
        void *item = field->fields ? field->create() : g_strdup(json_string_value(value));

        g_ptr_array_add(items, item);
        if (field->fields && !fields_read(field->fields, value, item, path, error))
            return false;
    }
    return true;
}

static bool read_member(const Field *field, const json_t *value, void *member, const char *path,
                        GError **error)
{
    switch (field->type) {
    case FIELD_NUMBER:
        *(double *)member = json_number_value(value);
        return true;
    case FIELD_COUNT:
        *(size_t *)member = (size_t)json_number_value(value);
        return true;
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return true;
    case FIELD_TEXT:
        text_set(member, json_string_value(value));
        return true;
    case FIELD_WORD:
        *(unsigned *)member = (unsigned)find_word(field, value);
        return true;
    case FIELD_LIST:
        return read_list(field, value, *(GPtrArray **)member, path, error);
    case FIELD_PART:
        return fields_read(field->fields, value, member, path, error);
    default:
        field->read(value, member);
        return true;
    }
}

bool fields_read(const Field *fields, const json_t *object, void *record, const char *path,
                 GError **error)
{
    for (const Field *field = fields; field->type != FIELD_END; field++) {
        const json_t *value = field->key ? json_object_get(object, field->key) : object;
        if (!value || json_is_null(value))
            continue;

        if (!has_right_type(field, value))
            return fail(error, "%s: \"%s\" is not as greenfuzz wrote it; restore the file", path,
                        field->key ? field->key : "the top level");
        if (!read_member(field, value, (char *)record + field->offset, path, error))
            return false;
    }
    return true;
}
