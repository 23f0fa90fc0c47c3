#include "stopping/timeline/blocks.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

#define STRING_CHUNK_BYTES 65536

bool blocks_recognise(const Input *input)
{
    size_t length;
    const char *head = input_head(input, &length);
    head += strspn(head, " \t\r\n");

    g_autofree char *first = g_strndup(head, strcspn(head, "}"));
    return *head == '[' && strstr(first, "\"id\"") && strstr(first, "\"function\"");
}

/* The position of the block's function in `functions`, where it is added if it is new. */
static guint32 find_or_add_function(Blocks *blocks, GHashTable *numbers, const json_t *block)
{
    const char *file = json_text_at(block, "file");
    const char *name = json_text_at(block, "function");
    g_autofree char *identity = g_strconcat(file, "\n", name, NULL);
    guint32 number = string_number(numbers, identity);
    if (number < blocks->functions->len)
        return number;

    double line = json_number_value(json_array_get(json_at(block, "lines"), 0));
    CoveredFunction function = {.file = g_string_chunk_insert_const(blocks->strings, file),
                                .name = g_string_chunk_insert(blocks->strings, name),
                                .line = (unsigned)CLAMP(line, 0, G_MAXINT)};
    g_array_append_val(blocks->functions, function);
    return number;
}

static bool add_block(Blocks *blocks, GHashTable *numbers, const json_t *block, GError **error)
{
    const json_t *id_value = json_at(block, "id");
    double id = json_number_value(id_value);
    bool has_id = json_is_number(id_value) && id >= 0 && id < MAX_BLOCKS;
    if (!has_id || !*json_text_at(block, "function"))
        return fail(error, "%s: a block lacks its \"function\", or an \"id\" from 0 to %d",
                    blocks->path, MAX_BLOCKS - 1);

    guint32 function = find_or_add_function(blocks, numbers, block);
    g_array_set_size(blocks->function_of, MAX(blocks->function_of->len, (guint)id + 1));
    g_array_index(blocks->function_of, guint32, (size_t)id) = function + 1;
    return true;
}

static Blocks *blocks_new(const char *path)
{
    Blocks *blocks = g_new(Blocks, 1);
    *blocks = (Blocks){.path = g_strdup(path),
                       .function_of = g_array_new(false, true, sizeof(guint32)),
                       .functions = g_array_new(false, false, sizeof(CoveredFunction)),
                       .strings = g_string_chunk_new(STRING_CHUNK_BYTES)};
    return blocks;
}

Blocks *blocks_load(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;

    size_t length;
    const char *text = input_rest(input, &length, error);
    if (!text)
        return NULL;

    JsonSpan list;
    if (!span_of_document(path, text, length, &list, error))
        return NULL;

    g_autoptr(Blocks) blocks = blocks_new(path);
    g_autoptr(GHashTable) numbers = string_map_new(NULL);
    JsonSpan element = {0};
    while (span_next(list, &element)) {
        g_autoptr(json_t) block = span_parse(element, error);
        if (!block)
            return NULL;
        if (!add_block(blocks, numbers, block, error))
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

GString *blocks_text(const CoverageMap *functions, const char *program)
{
    GString *text = g_string_new("[");

    for (guint i = 0; i < functions->probes->len; i++) {
        const Probe *probe = functions->probes->pdata[i];
        g_autoptr(json_t) block =
            json_pack("{si ss ss so s[i]}", "id", i, "function", probe->function, "file",
                      probe->file, "program", json_from_text(program), "lines", probe->line);
        g_autofree char *line = json_dumps(block, 0);
        g_string_append_printf(text, "%s\n%s", i ? "," : "", line);
    }

    g_string_append(text, "]\n");
    return text;
}
