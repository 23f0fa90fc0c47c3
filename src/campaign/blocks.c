#include "campaign/blocks.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

bool blocks_recognise(const Input *input)
{
    size_t length;
    const char *head = input_head(input, &length);
    head += strspn(head, " \t\r\n");
    g_autofree char *first = g_strndup(head, strcspn(head, "}"));
    return *head == '[' && strstr(first, "\"id\"") && strstr(first, "\"function\"");
}

static bool add_block(Blocks *blocks, GHashTable *numbers, const json_t *block, GError **error)
{
    double id = json_is_number(json_at(block, "id")) ? json_number_at(block, "id") : -1;
    if (id < 0 || id >= MAX_BLOCKS || !*json_text_at(block, "function"))
        return fail(error, "%s: a block lacks its \"function\", or an \"id\" from 0 to %d",
                    blocks->path, MAX_BLOCKS - 1);
    const char *file = json_text_at(block, "file"), *name = json_text_at(block, "function");
    g_autofree char *identity = g_strconcat(file, "\n", name, NULL);
    guint32 number = string_number(numbers, identity);
    if (number == blocks->functions->len) {
        double line = json_number_value(json_array_get(json_at(block, "lines"), 0));
        CoveredFunction function = {g_string_chunk_insert_const(blocks->strings, file),
                                    g_string_chunk_insert(blocks->strings, name),
                                    (unsigned)CLAMP(line, 0, G_MAXINT)};
        g_array_append_val(blocks->functions, function);
    }
    g_array_set_size(blocks->function_of, MAX(blocks->function_of->len, (guint)id + 1));
    g_array_index(blocks->function_of, guint32, (size_t)id) = number + 1;
    return true;
}

Blocks *blocks_load(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    size_t length;
    const char *text = input ? input_rest(input, &length, error) : NULL;
    JsonSpan list;
    if (!text || !span_of_document(path, text, length, &list, error))
        return NULL;
    g_autoptr(Blocks) blocks = g_new(Blocks, 1);
    *blocks = (Blocks){g_strdup(path), g_array_new(false, true, sizeof(guint32)),
                       g_array_new(false, false, sizeof(CoveredFunction)),
                       g_string_chunk_new(65536), false};
    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    for (JsonSpan element = {0}; span_next(list, &element);) {
        g_autoptr(json_t) block = span_parse(element, error);
        if (!block || !add_block(blocks, numbers, block, error))
            return NULL;
    }
    return g_steal_pointer(&blocks);
}

void blocks_free(Blocks *blocks)
{
    if (!blocks)
        return;
    g_free(blocks->path);
    g_array_unref(blocks->function_of);
    g_array_unref(blocks->functions);
    g_string_chunk_free(blocks->strings);
    g_free(blocks);
}
