#include "features/links.h"

#include "base/text.h"

/* Many functions can use one large table, and its entries would stand in each of their rows. */
#define MAX_THROUGH_TABLES 200

/* `seen` has the number of the last function that listed each node, plus one. */
static GArray *find_targets(const GPtrArray *functions, const CallGraph *graph, guint32 from,
                            guint32 *seen)
{
    GArray *targets = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(guint32));
    g_array_append_val(queue, from);
    size_t through_tables = 0;

    for (guint i = 0; i < queue->len; i++) {
        guint32 node = g_array_index(queue, guint32, i);
        const GArray *calls = graph->callees[node], *uses = graph->references[node];

        for (guint j = 0; j < calls->len + uses->len; j++) {
            guint32 next = j < calls->len ? g_array_index(calls, guint32, j)
                                          : g_array_index(uses, guint32, j - calls->len);
            if (node != from && ++through_tables > MAX_THROUGH_TABLES)
                return targets;
            if (seen[next] == from + 1)
                continue;
            seen[next] = from + 1;

            const Function *function = functions->pdata[next];
            if (function->is_global)
                g_array_append_val(queue, next);
            else if (function->listed)
                g_array_append_val(targets, next);
        }
    }
    return targets;
}

GPtrArray *links_find(const GPtrArray *functions, const CallGraph *graph)
{
    GPtrArray *links = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree guint32 *seen = g_new0(guint32, functions->len + 1);

    for (guint32 from = 0; from < functions->len; from++)
        g_ptr_array_add(links, find_targets(functions, graph, from, seen));
    return links;
}

GPtrArray *links_write(const GPtrArray *functions, const CallGraph *graph)
{
    g_autoptr(GHashTable) definitions = string_map_new(NULL);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        tally_add(definitions, function->name, function->listed);
    }

    GPtrArray *cells = strings_new();
    g_autoptr(GPtrArray) links = links_find(functions, graph);
    for (guint32 from = 0; from < functions->len; from++) {
        GString *cell = g_string_new(NULL);
        const GArray *targets = links->pdata[from];

        for (guint i = 0; i < targets->len; i++) {
            const Function *to = functions->pdata[g_array_index(targets, guint32, i)];
            g_string_append(cell, i ? "|" : "");
            g_string_append(cell, to->name);
            if (tally_get(definitions, to->name) > 1)
                g_string_append_printf(cell, "@%s", to->file);
        }
        g_ptr_array_add(cells, g_string_free(cell, false));
    }
    return cells;
}

GPtrArray *links_read(const LinkRow *rows, size_t count)
{
    /* Rows count from 1 here, so that 0 is a name that is absent. */
    g_autoptr(GHashTable) named = string_map_new(NULL);
    for (size_t row = 0; row < count; row++) {
        void *number = GSIZE_TO_POINTER(row + 1);
        g_hash_table_insert(named, g_strdup(rows[row].name), number);
        g_hash_table_insert(named, g_strconcat(rows[row].name, "@", rows[row].file, NULL), number);
    }

    GPtrArray *links = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t row = 0; row < count; row++) {
        GArray *targets = g_array_new(false, false, sizeof(guint32));
        g_auto(GStrv) names = g_strsplit(rows[row].cell, "|", -1);

        for (char **name = names; *name; name++) {
            size_t number = tally_get(named, *name);
            guint32 target = (guint32)number - 1;
            if (number)
                g_array_append_val(targets, target);
        }
        g_ptr_array_add(links, targets);
    }
    return links;
}
