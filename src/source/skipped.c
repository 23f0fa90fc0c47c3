#include "source/skipped.h"

#include "base/text.h"
#include "program/function.h"

#include <string.h>

struct Skipped {
    GHashTable *files; /* path -> GByteArray, 1 for each line that is lost */
};

Skipped *skipped_new(void)
{
    Skipped *skipped = g_new(Skipped, 1);
    skipped->files = string_map_new((GDestroyNotify)g_byte_array_unref);
    return skipped;
}

void skipped_free(Skipped *skipped)
{
    g_hash_table_unref(skipped->files);
    g_free(skipped);
}

void skipped_add(Skipped *skipped, const char *file, const guint32 *bounds, size_t count)
{
    guint32 size = 0;
    for (size_t i = 0; i < count; i++)
        size = MAX(size, bounds[i] + 1);
    GByteArray *lost = g_byte_array_new_take(g_malloc0(size), size);
    for (size_t i = 0; i + 1 < count; i += 2)
        if (bounds[i] <= bounds[i + 1])
            memset(lost->data + bounds[i], 1, bounds[i + 1] - bounds[i] + 1);
    const GByteArray *before = g_hash_table_lookup(skipped->files, file);
    for (guint line = 0; before && line < size; line++)
        lost->data[line] &= line < before->len && before->data[line];
    g_hash_table_insert(skipped->files, g_strdup(file), lost);
}

/* A guarded header that is included twice is skipped whole the second time. */
static void keep_functions(const Skipped *skipped, const GPtrArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        GByteArray *lost = g_hash_table_lookup(skipped->files, function->file);
        if (lost && function->line < lost->len && lost->data[function->line])
            memset(lost->data + function->first_line, 0,
                   MIN(function->end_line + 1, lost->len) - function->first_line);
    }
}

static void measure_file(const char *text, const GByteArray *lost, Loss *loss, GHashTable *costs)
{
    const char *condition = "";
    for (guint line = 1; *text; line++) {
        const char *first = text + strspn(text, " \t\r");
        bool is_lost = line < lost->len && lost->data[line];
        if (is_lost && !lost->data[line - 1] && *first == '#')
            condition = first;
        if (*first != '\n' && *first != '#' && *first) {
            loss->lines++;
            loss->lost_lines += is_lost;
            if (is_lost && *condition) {
                g_autofree char *key = g_strndup(condition, MIN(strcspn(condition, "/\\\r\n"), 60));
                tally_add(costs, g_strchomp(key), 1);
            }
        }
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
}

Loss skipped_measure(const Skipped *skipped, const char *root, const GPtrArray *functions)
{
    Loss loss = {.conditions = strings_new()};
    keep_functions(skipped, functions);
    g_autoptr(GHashTable) costs = string_map_new(NULL);
    g_autoptr(GPtrArray) files = string_map_keys(skipped->files);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(root, files->pdata[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            measure_file(text, g_hash_table_lookup(skipped->files, files->pdata[i]), &loss, costs);
    }
    g_hash_table_remove(costs, "#else"); /* names no switch that a user could set */
    g_autoptr(GPtrArray) conditions = tally_ranking(costs);
    for (guint i = 0; i < MIN(conditions->len, 3); i++)
        g_ptr_array_add(loss.conditions,
                        g_strdup_printf("%s (%zu lines)", (char *)conditions->pdata[i],
                                        tally_get(costs, conditions->pdata[i])));
    return loss;
}
